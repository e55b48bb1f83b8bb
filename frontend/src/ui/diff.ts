/** One line of a diff. A gap stands between hunks; a note is the diff's own remark. */
export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap" | "note";
  text: string;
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
