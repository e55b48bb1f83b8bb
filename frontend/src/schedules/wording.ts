import type { store } from "../backend/api";
import { clock } from "../ui/format";
import type { Tone } from "../ui/types";

let format: Intl.DateTimeFormat | undefined;

/** "Mon, Jan 11, 9:00 AM", with the year if that is another. */
export function moment(time: string): string {
  const date = new Date(time);
  format ??= new Intl.DateTimeFormat(undefined, {
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  return format.format(date) + (date.getFullYear() === new Date().getFullYear() ? "" : ` (${date.getFullYear()})`);
}

/** Lists times so that a line never breaks within one. */
export const moments = (times: string[]) => times.map((time) => moment(time).replaceAll(" ", "\u00a0")).join(" · ");

/** Makes a sentence of Go's words for some times, with the time of day in the user's own manner. */
export function sentence(words: string): string {
  const local = words.replace(/\d\d:\d\d$/, (time) => clock(`2023-01-01T${time}`));
  return local.charAt(0).toUpperCase() + local.slice(1);
}

/** A run's outcome says how it ended, and stays so when its questions are answered. */
export const outcomes: Record<store.RunOutcome, { word: string; tone: Tone }> = {
  running: { word: "Running", tone: "accent" },
  finished: { word: "Finished", tone: "ok" },
  waiting: { word: "Left a question", tone: "accent" },
  stopped: { word: "Stopped", tone: "neutral" },
  failed: { word: "Failed", tone: "danger" },
};
