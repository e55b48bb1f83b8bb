import type * as api from "../backend/api";
import { compact, count, seconds } from "../ui/format";

/** "2 hours", "5 minutes". */
export const span = (n: number) => (n && n % 3600 === 0 ? count(n / 3600, "hour") : seconds(n));

/** "$1.50", and more digits for less than a cent. */
export const dollars = (n: number) => `$${n && n < 0.01 ? n.toPrecision(1) : n.toFixed(2)}`;

/** "120K of 20M tokens · 3 minutes of 2 hours". */
export function spent({ used, budget }: api.chat.Spending): string {
  const of = (word: (n: number) => string, n = 0, limit = 0) => (limit ? `${word(n)} of ${word(limit)}` : word(n));
  const time = used.seconds ?? 0;
  const parts = [
    `${of(compact, used.tokens, budget.tokens)} tokens`,
    of(span, time < 60 ? time : time - (time % 60), budget.seconds),
  ];
  if (used.dollars) parts.push(of(dollars, used.dollars, budget.dollars));
  return parts.join(" · ");
}
