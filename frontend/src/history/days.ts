import type { store } from "../backend/api";

/** The local midnight that began the day so many days ago. */
export function midnight(daysAgo: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
}

function dayName(time: Date): string {
  const recent = ["Today", "Yesterday"].find((_, ago) => midnight(ago).toDateString() === time.toDateString());
  return recent ?? time.toLocaleDateString(undefined, { dateStyle: "full" });
}

/** Records under the names of their days, in the order given. */
export function byDay(records: store.Record[]): [string, store.Record[]][] {
  const days = new Map<string, store.Record[]>();
  for (const record of records) {
    const day = new Date(record.time).toDateString();
    days.set(day, [...(days.get(day) ?? []), record]);
  }
  return [...days].map(([day, all]) => [dayName(new Date(day)), all]);
}
