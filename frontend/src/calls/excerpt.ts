/** How many characters stand on each side. */
const context = 100;

/** Finds a value in a text, in any letter case, with what surrounds it. A text short enough to scan by eye gives nothing. */
export function around(value: string, text: string): { before: string; found: string; after: string } | undefined {
  if (!value || text.length <= value.length + 2 * context) return;
  const start = text.search(new RegExp(value.slice(0, 1000).replace(/[^\w\s]/g, "\\$&"), "i"));
  if (start < 0) return;
  const end = start + value.length;
  const flat = (part: string) => part.replace(/[ \t\r\n]+/g, " ");
  return {
    before: (start > context ? "…" : "") + flat(text.slice(Math.max(0, start - context), start)),
    found: text.slice(start, end),
    after: flat(text.slice(end, end + context)) + (end + context < text.length ? "…" : ""),
  };
}
