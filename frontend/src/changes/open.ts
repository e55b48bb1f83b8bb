import { backend } from "../backend/backend";
import { toast } from "../ui/toast.svelte";

/** Opens a file in the workspace's folders, by its path or its file: address. Go only shows one that could run. */
export async function openFile(path: string) {
  if (!(await backend.OpenFile(path))) toast("Assent opens only plain documents, so this is shown in its folder.");
}
