/** One line of a diff. A gap stands between hunks; a note is the diff's own remark. */
export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap" | "note";
  text: string;
  /** Where the line differs from the one that it replaces, or that replaces it. */
  differs?: [from: number, to: number];
}

const kinds: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "same" };

/** Reads the unified diff of one file. Only lines above the first hunk are headers, so "--- x" below it is content. */
export function diffLines(unified: string): DiffLine[] {
  const lines = unified.replace(/\n$/, "").split(/\r?\n/);
  return lines.slice(lines.findIndex((line) => line.startsWith("@@")) + 1).map((line) => {
    if (line.startsWith("@@")) return { kind: "gap", text: "" };
    const kind = kinds[line.charAt(0)];
    return kind ? { kind, text: line.slice(1) } : { kind: "note", text: line.replace(/^\\ /, "") };
  });
}

/** Marks what differs within lines, where a run of removed lines gives way to as many added ones. */
export function markDifferences(lines: DiffLine[]): DiffLine[] {
  const lengthOf = (kind: DiffLine["kind"], start: number) => {
    let end = start;
    while (lines[end]?.kind === kind) end++;
    return end - start;
  };
  for (let at = 0; at < lines.length;) {
    const removed = lengthOf("removed", at);
    if (removed === lengthOf("added", at + removed))
      for (let i = at; i < at + removed; i++) markPair(lines[i], lines[i + removed]);
    at += Math.max(removed, 1);
  }
  return lines;
}

/** Compares whole words, so that a mark never splits a character. Lines with little in common get none. */
function markPair(old?: DiffLine, now?: DiffLine) {
  if (!old || !now) return;
  const words = (text: string) => text.match(/[\p{L}\p{N}\p{M}]+|[^]/gu) ?? [];
  const [a, b] = [words(old.text), words(now.text)];
  let [head, tail, start, end] = [0, 0, 0, 0];
  while (head < Math.min(a.length, b.length) && a[head] === b[head]) start += a[head++]?.length ?? 0;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail))
    end += a.at(-1 - tail++)?.length ?? 0;
  if (3 * (start + end) < Math.max(old.text.length, now.text.length)) return;
  for (const line of [old, now]) line.differs = [start, line.text.length - end];
}
