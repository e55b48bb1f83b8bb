import type { Token, TokenizerExtension } from "marked";

/** TeX, without its delimiters. */
export interface MathsToken {
  type: "maths" | "mathsBlock";
  raw: string;
  text: string;
  display: boolean;
}

/** A footnote's text. */
export interface FootnoteToken {
  type: "footnote";
  raw: string;
  label: string;
  tokens: Token[];
}

/** The place in the text that a footnote belongs to. */
export interface FootnoteMarkToken {
  type: "footnoteMark";
  raw: string;
  label: string;
}

export type ExtraToken = MathsToken | FootnoteToken | FootnoteMarkToken;

/** Matches any text that may hold one of these tokens. Other text is read without the extensions, which is quicker. */
export const mayHoldExtras = /\$|\\[([]|\[\^/;

/** Finds where a line of the current paragraph begins with a pattern. */
const inParagraph = (pattern: RegExp) => (source: string) => pattern.exec(source.split("\n\n", 1)[0] ?? "")?.index;

// As in TeX, a formula holds no blank line. So one that is still being streamed cannot swallow later paragraphs.
const block = /^ {0,3}(?:\$\$((?:(?!\$\$|\n\s*\n)[^])+)\$\$|\\\[((?:(?!\\\]|\n\s*\n)[^])+)\\\]) *(?:\n|$)/;
const delimited = /^(?:\$\$([^$`]{1,2000})\$\$|\\\(([^`]{1,2000}?)\\\))/;
// Prices and shell variables are no formulas: no space may stand inside the signs, and no letter or digit after them.
const betweenDollars = /^\$(?![\s$])((?:\\.|[^\\$`\n]){1,500})(?<![\s([{/:-])\$(?![\w${])/;

export const extensions: TokenizerExtension[] = [
  {
    name: "mathsBlock",
    level: "block",
    start: inParagraph(/\n {0,3}(?:\$\$|\\\[)/),
    tokenizer(source): MathsToken | undefined {
      const [raw, dollars, brackets] = block.exec(source) ?? [];
      return raw ? { type: "mathsBlock", raw, text: (dollars ?? brackets ?? "").trim(), display: true } : undefined;
    },
  },
  {
    name: "maths",
    level: "inline",
    start: (source) => /\$|\\\(/.exec(source)?.index,
    tokenizer(source): MathsToken | undefined {
      const [raw, first, second] = delimited.exec(source) ?? betweenDollars.exec(source) ?? [];
      return raw
        ? { type: "maths", raw, text: (first ?? second ?? "").trim(), display: raw.startsWith("$$") }
        : undefined;
    },
  },
  {
    name: "footnote",
    level: "block",
    start: inParagraph(/\n\[\^[^\]\s]+\]:/),
    tokenizer(source): FootnoteToken | undefined {
      const [raw, label = "", text = ""] = /^\[\^([^\]\s]+)\]: *(.*(?:\n+(?: {2,}|\t).*)*)\n?/.exec(source) ?? [];
      if (!raw) return undefined;
      return { type: "footnote", raw, label, tokens: this.lexer.blockTokens(text.replace(/^(?: {1,4}|\t)/gm, "")) };
    },
  },
  {
    name: "footnoteMark",
    level: "inline",
    start: (source) => /\[\^/.exec(source)?.index,
    tokenizer(source): FootnoteMarkToken | undefined {
      const [raw, label = ""] = /^\[\^([^\]\s]{1,100})\](?!\()/.exec(source) ?? [];
      return raw ? { type: "footnoteMark", raw, label } : undefined;
    },
  },
];
