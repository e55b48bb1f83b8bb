import { backend } from "../backend/backend";
import { baseName } from "../ui/format";
import { toast } from "../ui/toast.svelte";

/** Asks where to save a file, and has it written there. */
export async function saveAs(suggested: string, write: (path: string) => Promise<void>) {
  const path = await backend.PickSaveFile(suggested);
  if (!path) return;
  await write(path);
  toast(`Saved ${baseName(path)}.`);
}

export const saveCheckpoint = () => saveAs("assent-checkpoint.json", backend.ExportCheckpoint);
