import type { Problem } from "../backend/problem";

/** A server's time limits, with the seconds that hold where its entry sets none. */
export const timeLimits = [
  { key: "startSeconds", label: "To start", usual: 60 },
  { key: "idleSeconds", label: "A call without progress", usual: 60 },
  { key: "totalSeconds", label: "A call in all", usual: 1800 },
] as const;

/** Reads a typed limit. Zero, for an empty field, stands for the usual one. Throws a Problem that names the field. */
export function secondsOf(label: string, text = ""): number {
  if (/^\d{0,9}$/.test(text.trim())) return Number(text);
  throw {
    cause: `The time limit “${label}” is not a whole number of seconds.`,
    remedy: "Write it like 90.",
  } satisfies Problem;
}
