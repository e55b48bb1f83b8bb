/** Says whether a key press means "send". The Enter that ends an IME composition does not: WebKit marks it only by code 229. */
export function sends(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
}
