/** Resolves once the next frame has been painted. Work that the frame can do without waits for this. */
export function painted(): Promise<void> {
  return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}
