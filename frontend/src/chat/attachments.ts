import type * as api from "../backend/api";
import { baseName } from "../ui/format";

const uriList = "text/uri-list";

/** Attaches a file that Go will read itself. */
export function fromPath(path: string): api.chat.Attachment {
  return { name: baseName(path), path };
}

/** Attaches a pasted file, which has no path. */
function fromBlob(name: string, blob: Blob): Promise<api.chat.Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name, data: String(reader.result).split(",")[1] });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** Returns the pasted files and pictures, or nothing where the paste is text for the box. */
export function fromPaste(data: DataTransfer): Promise<api.chat.Attachment[]> | undefined {
  if (data.files.length) return Promise.all([...data.files].map((file) => fromBlob(file.name, file)));
  // WebKitGTK keeps pictures and copied files out of the event, but lets the page ask for them while it lasts.
  const withheld = data.types.includes(uriList) && !data.getData(uriList);
  return withheld || !data.getData("text/plain") ? fromClipboard() : undefined;
}

async function fromClipboard(): Promise<api.chat.Attachment[]> {
  const attached: api.chat.Attachment[] = [];
  for (const item of await navigator.clipboard.read()) {
    if (item.types.includes("image/png")) attached.push(await fromBlob("Picture.png", await item.getType("image/png")));
    else if (item.types.includes(uriList)) {
      const lines = (await (await item.getType(uriList)).text()).split(/\r?\n/);
      const files = lines.filter((line) => line.startsWith("file:///"));
      attached.push(...files.map((line) => fromPath(decodeURIComponent(new URL(line).pathname))));
    }
  }
  return attached;
}

/** Attaches what a server returned for a resource or a prompt. Throws a Problem where the call did not succeed. */
export function fromCall(name: string, call: api.result.Card): api.chat.Attachment {
  if (call.status !== "succeeded") throw call.problem ?? { cause: `${name} was not fetched.`, remedy: call.why };
  return { name, call: call.id };
}
