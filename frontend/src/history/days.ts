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
    const name = dayName(new Date(record.time));
    days.set(name, [...(days.get(name) ?? []), record]);
  }
  return [...days];
}
