import { Latest } from "../ui/latest.svelte";
import { app } from "./app.svelte";

/** Keeps a view's data fresh: asks again when Go reports a change, and when anything that `ask` reads changes. */
export function live<T>(ask: () => Promise<T>): Latest<T> {
  const latest = new Latest<T>();
  $effect(() => {
    void app.revision;
    void latest.take(ask());
  });
  return latest;
}
