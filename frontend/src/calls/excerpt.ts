/** How many characters stand on each side. */
const context = 100;

/** What typesetting and Markdown put between letters, and what a quotation therefore may lack. */
const filler = "[\\s*~\\u00AD\\u2010-\\u2015-]";

function pattern(value: string): RegExp {
  const letters = [...value.slice(0, 1000).replace(new RegExp(filler, "gu"), "")];
  const forms = letters.map((letter) => {
    if (/['‘’]/.test(letter)) return "['‘’]";
    return /["“”]/.test(letter) ? '["“”]' : letter.replace(/[\\^$.+?()[\]{}|/]/, "\\$&");
  });
  return new RegExp(forms.join(`(?:${filler}|<br>)*`), "iu");
}

export interface Excerpt {
  before: string;
  found: string;
  after: string;
  /** The page, slide or sheet that it is in, where the text is a document's. */
  place?: string;
}

/** Finds a value in a text, in any letter case and across line ends, with what surrounds it. */
export function around(value: string, text: string): Excerpt | undefined {
  const exact = value ? text.indexOf(value) : -1;
  const match = exact < 0 ? pattern(value).exec(text) : { index: exact, 0: value };
  if (!match?.[0]) return;
  const start = match.index;
  const end = start + match[0].length;
  const flat = (part: string) => part.replace(/[ \t\r\n]+/g, " ");
  // What surrounds it ends where its page does.
  const headings = [...text.matchAll(/^\[((?:Page|Slide) \d+|Sheet ".*")(?:[:, ].*)?\]$/gm)];
  const heading = headings.findLast(({ index }) => index < start);
  const before = text.slice(heading ? heading.index + heading[0].length : 0, start).trimStart();
  const after = text.slice(end, headings.find(({ index }) => index >= end)?.index).trimEnd();
  return {
    before: (before.length > context ? "…" : "") + flat(before.slice(-context)),
    found: flat(match[0]),
    after: flat(after.slice(0, context)) + (after.length > context ? "…" : ""),
    place: heading?.[1],
  };
}
