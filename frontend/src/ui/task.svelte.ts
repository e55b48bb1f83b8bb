import { problemOf, type Problem } from "../backend/problem";

/** Tracks a piece of work for a view: whether it is under way, and why it last failed. */
export class Task {
  busy = $state(false);
  problem = $state<Problem>();

  /** Resolves to the work's result, or to nothing if it failed. */
  async run<T>(work: () => Promise<T>): Promise<T | undefined> {
    this.busy = true;
    this.problem = undefined;
    try {
      return await work();
    } catch (error) {
      this.problem = problemOf(error);
    } finally {
      this.busy = false;
    }
  }
}
