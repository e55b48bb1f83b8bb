import { problemOf, type Problem } from "../backend/problem";

/** The answer to the newest of many requests. The last answer stays on show while the next is on its way. */
export class Latest<T> {
  value = $state.raw<T>();
  problem = $state.raw<Problem>();
  busy = $state(false);
  #request?: Promise<T>;

  async take(request: Promise<T>) {
    this.#request = request;
    this.busy = true;
    const [outcome] = await Promise.allSettled([request]);
    if (this.#request !== request) return;
    this.busy = false;
    this.problem = outcome.status === "rejected" ? problemOf(outcome.reason) : undefined;
    if (outcome.status === "fulfilled") this.value = outcome.value;
  }
}
