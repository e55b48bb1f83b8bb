/** How long after a key the user counts as typing, in milliseconds. */
const typingPause = 1000;
/** A view may well focus a field as it loads. One that goes on doing so is after the user's keys. */
const mostAttempts = 5;

/**
 * Gives the focus back when a frame takes it from a dialog, or while the user types. A modal dialog makes the frame
 * inert to the mouse, but WebKit still lets it focus itself. Returns a function that ends the guard.
 */
export function guardFocus(frame: HTMLIFrameElement, onpersist: () => void): () => void {
  const guard = new AbortController();
  const options = { capture: true, signal: guard.signal };
  let owner = document.activeElement;
  let typed = -Infinity;
  let attempts = 0;

  function giveBack() {
    const dialog = [...document.querySelectorAll<HTMLElement>("dialog:modal")].at(-1);
    if (document.activeElement !== frame || (!dialog && performance.now() - typed > typingPause)) return;
    window.focus();
    const back =
      owner instanceof HTMLElement && owner.isConnected && (dialog?.contains(owner) ?? true) ? owner : dialog;
    back?.focus({ preventScroll: true });
    if (++attempts === mostAttempts) onpersist();
  }

  addEventListener("keydown", ({ key }) => (typed = key === "Tab" ? -Infinity : performance.now()), options);
  addEventListener("focusin", ({ target }) => target !== frame && (owner = target as Element), options);
  addEventListener("blur", ({ target }) => target === window && setTimeout(giveBack), options);
  return () => guard.abort();
}
