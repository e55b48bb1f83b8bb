import type { Part } from "../backend/api";
import { Latest } from "../ui/latest.svelte";
import { app } from "./app.svelte";

/** Keeps a view's data fresh: asks again when Go reports a change of the parts, and when anything that `ask` reads changes. */
export function live<T>(ask: () => Promise<T>, parts: Part[] = ["overview", "history"]): Latest<T> {
  const latest = new Latest<T>();
  $effect(() => {
    for (const part of parts) void app.revisions[part];
    void latest.take(ask());
  });
  return latest;
}
