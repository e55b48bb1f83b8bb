import type { store } from "../backend/api";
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

export const sentence = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

/** A run's outcome says how it ended, and stays so when its questions are answered. */
export const outcomes: Record<store.RunOutcome, { word: string; tone: Tone }> = {
  running: { word: "Running", tone: "accent" },
  finished: { word: "Finished", tone: "ok" },
  waiting: { word: "Left a question", tone: "accent" },
  stopped: { word: "Stopped", tone: "neutral" },
  failed: { word: "Failed", tone: "danger" },
};
