import { createContext } from "svelte";
import type { FootnoteToken } from "./extensions";

/** The footnotes of the text that is being drawn. */
export interface Footnotes {
  /** In the order of their numbers. */
  readonly all: FootnoteToken[];
  /** Moves to the footnote at that place in the list. */
  show(index: number): void;
}

export const [getFootnotes, setFootnotes] = createContext<Footnotes>();

/** Returns a text's footnotes in the order in which it first names them. */
export function footnotesOf(text: string, tokens: { type: string }[]): FootnoteToken[] {
  return tokens
    .filter((token): token is FootnoteToken => token.type === "footnote")
    .map((note) => ({ note, at: text.indexOf(`[^${note.label}]`) }))
    .sort((a, b) => a.at - b.at)
    .map(({ note }) => note);
}
