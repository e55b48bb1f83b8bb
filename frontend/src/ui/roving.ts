/**
 * Moves the focus among the buttons of a row of tabs, as the key asks.
 * Returns the button that now has it, or nothing if the key is not for moving.
 */
export function rove(event: KeyboardEvent, back: string, forward: string): HTMLButtonElement | undefined {
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  const at = buttons.indexOf(document.activeElement as HTMLButtonElement);
  const index = { [back]: Math.max(at, 0) - 1, [forward]: (at + 1) % buttons.length, Home: 0, End: -1 }[event.key];
  if (index === undefined) return;
  event.preventDefault();
  const button = buttons.at(index);
  button?.focus();
  return button;
}
