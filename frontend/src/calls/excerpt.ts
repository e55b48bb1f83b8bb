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
  const headings = [...text.slice(0, start).matchAll(/^\[((?:Page|Slide) \d+|Sheet ".*")(?:[:,].*)?\]$/gm)];
  return {
    before: (start > context ? "…" : "") + flat(text.slice(Math.max(0, start - context), start)),
    found: flat(match[0]),
    after: flat(text.slice(end, end + context)) + (end + context < text.length ? "…" : ""),
    place: headings.at(-1)?.[1],
  };
}
