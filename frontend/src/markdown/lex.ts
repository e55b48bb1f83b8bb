import { Lexer, Marked, type MarkedToken } from "marked";
import { extensions, mayHoldExtras } from "./extensions";

const extended = new Marked({ extensions });
const read = (text: string) => (mayHoldExtras.test(text) ? extended.lexer(text) : Lexer.lex(text)) as MarkedToken[];

const sourceOf = (tokens: MarkedToken[]) => tokens.map(({ raw }) => raw).join("");

/** The leading blocks that no further text can change. A list can still take in the blank line and the block after it. */
function settled(text: string, previous: MarkedToken[]): MarkedToken[] {
  if (text.includes("]:")) return []; // A link's definition acts on the whole text.
  const kept = previous.slice(0, previous.slice(0, -3).findLastIndex(({ type }) => type === "space") + 1);
  return text.startsWith(sourceOf(kept)) ? kept : [];
}

/** Reads Markdown. A block that has not changed keeps its token, so a streamed answer redraws only its end. */
export function lex(text: string, previous: MarkedToken[]): MarkedToken[] {
  try {
    const kept = settled(text, previous);
    const tokens = [...kept, ...read(text.slice(sourceOf(kept).length))];
    return tokens.map((token, index) => (previous[index]?.raw === token.raw ? previous[index] : token));
  } catch {
    // Nesting deep enough to exhaust the stack is still worth reading as text.
    return [{ type: "text", raw: text, text }];
  }
}

/** Says where a link leads: to a call's result, to an address or a file that Go may open, or nowhere. */
export function destination(href: string): { call?: string; address?: string; file?: string } {
  if (href.startsWith("call:")) return { call: href.slice("call:".length) };
  if (/^file:\/\/\//i.test(href)) return { file: href };
  return /^(https?:\/\/|mailto:)/i.test(href) ? { address: href } : {};
}
