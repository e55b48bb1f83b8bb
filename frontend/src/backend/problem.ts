import type { problem } from "./api";

export type Problem = problem.Problem;

/** Gives any failure the one shape that a person reads. */
export function problemOf(error: unknown): problem.Problem {
  if (error instanceof Error) return { cause: error.message };
  if (typeof error === "object" && error !== null && "cause" in error) return error as Problem;
  return { cause: String(error) };
}
