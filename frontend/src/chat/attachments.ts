import type * as api from "../backend/api";
import { baseName } from "../ui/format";

/** Attaches a file that Go will read itself. */
export function fromPath(path: string): api.chat.Attachment {
  return { name: baseName(path), path };
}

/** Attaches a pasted file, which has no path. */
export function fromFile(file: File): Promise<api.chat.Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: String(reader.result).split(",")[1] });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Attaches what a server returned for a resource or a prompt. Throws a Problem where the call did not succeed. */
export function fromCall(name: string, call: api.gate.Call): api.chat.Attachment {
  if (call.status !== "succeeded") throw call.problem ?? { cause: `${name} was not fetched.`, remedy: call.why };
  return { name, call: call.id };
}
