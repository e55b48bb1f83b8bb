/** A run of text, or of characters that draw nothing, spelled out. */
export interface Piece {
  text: string;
  hidden: boolean;
}

// Controls but for tab and line ends, format characters (direction changes, joiners, tags), fillers and selectors.
const hidden = /((?:(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

function spell(run: string): string {
  return Array.from(run, (c) => `U+${c.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`).join(" ");
}

/** Whether nothing in the text is hidden. */
export const isPlain = (text: string) => !hidden.test(text);

/** Splits text so that every invisible or direction-changing character can be shown by its code. */
export function pieces(text: string): Piece[] {
  return text
    .split(hidden)
    .map((part, index) => (index % 2 ? { text: spell(part), hidden: true } : { text: part, hidden: false }))
    .filter((piece) => piece.text);
}
