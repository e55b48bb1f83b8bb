/** Keeps what `make` returns. A formatter is slow to make, and toLocaleString makes one at each call. */
function once<T>(make: () => T): () => T {
  let made: T;
  return () => (made ??= make());
}

const formats = {
  whole: once(() => new Intl.NumberFormat()),
  compact: once(() => new Intl.NumberFormat(undefined, { notation: "compact" })),
  time: once(() => new Intl.DateTimeFormat(undefined, { timeStyle: "short" })),
  day: once(() => new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" })),
  dateTime: once(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" })),
};

/** "1,200". */
export const whole = (n: number) => (n < 1000 ? String(n) : formats.whole().format(n));
/** "1.2K". */
export const compact = (n: number) => formats.compact().format(n);
/** "1:55 PM". */
export const clock = (time: string) => formats.time().format(new Date(time));
/** "Jan 4". */
export const shortDay = (date: Date) => formats.day().format(date);

/** "1 file", "1,200 files". */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${whole(n)} ${n === 1 ? one : many}`;
}

/** "512 B", "1.5 MB". */
export function bytes(n: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(n, 1)) / 3));
  const size = (n / 1000 ** power).toLocaleString(undefined, { maximumFractionDigits: 1 });
  return `${size} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** "12 ms", "1.5 s", "3 min". */
export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(1, Math.round(ms))} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

/** A time limit: "30 seconds", "5 minutes". */
export function seconds(n: number): string {
  return n % 60 ? count(n, "second") : count(n / 60, "minute");
}

/** A date and time in the user's own manner. */
export function dateTime(time: string): string {
  return formats.dateTime().format(new Date(time));
}

/** The last part of a path, on any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
