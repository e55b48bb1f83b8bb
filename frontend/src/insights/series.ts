import type { store } from "../backend/api";
import { midnight } from "../history/days";
import { shortDay } from "../ui/format";

/** One day of a chart. An idle day has no figures. */
export interface Day {
  label: string;
  stats?: store.DayStats;
}

const pad = (n: number) => String(n).padStart(2, "0");

/** Every one of the last days, oldest first, so that idle days show as gaps. */
export function lastDays(length: number, busy: store.DayStats[]): Day[] {
  return Array.from({ length }, (_, index) => {
    const date = midnight(length - 1 - index);
    const key = `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
    const label = shortDay(date);
    return { label, stats: busy.find(({ day }) => day === key) };
  });
}

export const sum = <T>(items: T[], figure: (item: T) => number) => items.reduce((all, item) => all + figure(item), 0);

/** "12%". What is there at all never rounds to nothing. */
export function share(part: number, whole: number): string {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}
