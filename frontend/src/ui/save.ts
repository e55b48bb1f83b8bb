import { backend } from "../backend/backend";
import { baseName } from "./format";
import { toast } from "./toast.svelte";

/** Asks where to save a file, and has it written there. */
export async function saveAs(suggested: string, write: (path: string) => Promise<void>) {
  const path = await backend.PickSaveFile(suggested);
  if (!path) return;
  await write(path);
  toast(`Saved ${baseName(path)}.`);
}
