/** How many calls a view may make before it pauses. Each is a record in History, and a view that polls never stops. */
export const callsAtATime = 100;

/** Counts a view's calls to its server, and holds it once it has made its share. */
export class Allowance {
  #left = callsAtATime;
  #release = $state.raw<() => void>();

  get paused(): boolean {
    return !!this.#release;
  }

  /** Resolves when a call may go. Only one waits, so that a pause does not end in a rush of them. */
  async take() {
    if (this.#release) throw new Error("This view is paused.");
    if (!this.#left) await new Promise<void>((release) => (this.#release = release));
    this.#left--;
  }

  /** Lets the view go on, at the user's word. */
  renew() {
    this.#left = callsAtATime;
    this.#release?.();
    this.#release = undefined;
  }
}
