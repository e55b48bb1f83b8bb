import { Lexer, type MarkedToken } from "marked";

/** Reads Markdown. A block that has not changed keeps its token, so a streamed answer redraws only its end. */
export function lex(text: string, previous: MarkedToken[]): MarkedToken[] {
  try {
    const tokens = Lexer.lex(text) as MarkedToken[];
    return tokens.map((token, index) => (previous[index]?.raw === token.raw ? previous[index] : token));
  } catch {
    // Nesting deep enough to exhaust the stack is still worth reading as text.
    return [{ type: "text", raw: text, text }];
  }
}

/** Says where a link leads: to a call's result, to an address that Go may open, or nowhere. */
export function destination(href: string): { call?: string; address?: string } {
  if (href.startsWith("call:")) return { call: href.slice("call:".length) };
  return /^(https?:\/\/|mailto:)/i.test(href) ? { address: href } : {};
}
