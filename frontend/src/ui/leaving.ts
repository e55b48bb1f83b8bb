/**
 * Calls `save` at each sign that the user may be about to quit, until the returned function is called. The page is not
 * told of a quit, but the way to one leads out of the window, out of the page, or over the Control or Command key.
 */
export function onLeaving(save: () => unknown): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("blur", save, { signal });
  addEventListener("keydown", ({ key }) => ["Control", "Meta", "Alt"].includes(key) && save(), { signal });
  document.documentElement.addEventListener("pointerleave", save, { signal });
  return () => listening.abort();
}
