import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { lex } from "./lex";
import Markdown from "./Markdown.svelte";

function formulas(text: string): string[] {
  const found: string[] = [];
  JSON.stringify(lex(text, []), (_, token) => {
    if (token?.type === "maths" || token?.type === "mathsBlock") found.push(token.text);
    return token;
  });
  return found;
}

test.each([
  ["So $a_1 * b_2 * c$, and \\(x^2\\).", ["a_1 * b_2 * c", "x^2"]],
  ["It is\n$$\nx\n- y\n$$\nand\n\\[ z \\]", ["x\n- y", "z"]],
  ["- one $$a$$ two\n\n| h |\n|---|\n| $b$ |", ["a", "b"]],
  ["It costs $5 or $10, or $5-$10, and $3 ($4 with tax).", []],
  ["Use $HOME/$USER or $A${B}, `$x$`, \\$y\\$, and see \\[1\\].", []],
  ["```\n$$x$$\n```", []],
  ["$$ never closed\n\nA paragraph. $$", []],
])("the formulas of %j", (text, expected) => expect(formulas(text)).toEqual(expected));

test("a streamed answer ends as one that came whole", () => {
  const text = "One.\n\nTwo $a$.[^n]\n\n$$\nb\n$$\n\nThree.\n\nFour.\n\n[^n]: A note.\n    More.\n";
  let tokens = lex("", []);
  for (let end = 1; end <= text.length; end++) tokens = lex(text.slice(0, end), tokens);
  expect(tokens).toEqual(lex(text, []));
});

test("footnotes are numbered as they are named, and a mark with no note stays text", () => {
  const { container } = render(Markdown, {
    text: "A[^z] B[^a] [^a-z]\n\n[^a]: Second.\n[^z]: *First*.\n\n> [^q]: Inside.",
  });
  expect(screen.getAllByRole("button").map((mark) => mark.textContent)).toEqual(["1", "2"]);
  expect(screen.getAllByRole("listitem").map((note) => note.textContent)).toEqual(["First.", "Second."]);
  expect(container.textContent).toContain("[^a-z]");
  expect(container.textContent).toContain("[^q]: Inside.");
});

test("TeX that is not valid, or that would link or load, stays text", async () => {
  const refused = ["$\\frac{$", "$\\href{https://example.com}{x}$", "$\\includegraphics{https://example.com/a.png}$"];
  const { container } = render(Markdown, { text: refused.join(" ") });
  await import("./maths");
  await waitFor(() => expect(container.textContent).toBe(refused.join(" ")));
  expect(container.querySelector("[src], [href]")).toBeNull();
});
