import { fireEvent, render, screen } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { app } from "../state/app.svelte";
import { fakeBridge } from "../testing/bridge";
import { highlight } from "./highlight";
import { lex } from "./lex";
import Markdown from "./Markdown.svelte";

const draw = (text: string) => render(Markdown, { text }).container;

test.each([
  "<script>alert(1)</script>",
  "a <img src=x onerror=alert(1)> b",
  '<iframe src="https://example.com"></iframe>',
  "<style>* { display: none }</style>",
])("markup stays text: %s", (text) => {
  const page = draw(text);
  expect(page.textContent).toContain(text);
  expect(page.querySelector("script, img, iframe, style")).toBeNull();
});

test("nothing can load or navigate", () => {
  const page = draw(
    "![a](https://example.com/a.png) [b](https://example.com) <https://example.com> ![c](data:image/png;base64,AA)",
  );
  expect(page.querySelector("[src], [href]")).toBeNull();
});

test.each(["javascript:alert(1)", "file://server/share", "data:text/html,x", "/relative", "//example.com"])(
  "%s is no link",
  (href) => {
    expect(draw(`[here](${href})`).textContent).toContain("here");
    expect(screen.queryByRole("link")).toBeNull();
  },
);

test("a link offers its real address, and a citation its call", async () => {
  draw('[bank.example](https://other.example/x) [1](call:abc "the words")');
  await fireEvent.click(screen.getByRole("link", { name: "bank.example" }));
  await fireEvent.click(screen.getByRole("link", { name: "1" }));
  expect([app.link, app.source]).toEqual(["https://other.example/x", { call: "abc", value: "the words" }]);
});

test("a link to a file goes to Go, which knows what may be opened", async () => {
  const calls = await fakeBridge();
  draw("[the report](file:///papers/My%20report.md)");
  await fireEvent.click(screen.getByRole("link", { name: "the report" }));
  expect([calls("OpenFile"), calls("OpenLink")]).toEqual([[["file:///papers/My%20report.md"]], []]);
});

test("text keeps its spacing, and entities are read outside code alone", () => {
  expect(draw("un**bold**ed &amp; `&amp;` \\*").textContent).toBe("unbolded & &amp; *");
});

test("tables, lists and code keep their shape", () => {
  const page = draw("| a | b |\n|---|---|\n| 1 | 2 |\n\n3. x\n4. y\n\n```\n  one\n\ttwo\n```");
  expect(screen.getAllByRole("cell").map((cell) => cell.textContent)).toEqual(["1", "2"]);
  expect(page.querySelector("ol")?.start).toBe(3);
  expect(page.querySelector("code")?.textContent).toBe("  one\n\ttwo");
});

test("a growing answer keeps the tokens of its finished blocks", () => {
  const before = lex("# One\n\nTw", []);
  const after = lex("# One\n\nTwo", before);
  expect(after[0]).toBe(before[0]);
  expect(after.at(-1)?.raw).toBe("Two");
});

test("an answer reads the same whether it streams or comes whole", () => {
  const blocks = [
    "Text",
    "1. a",
    "2. b\n\n   more",
    "- c",
    "> d",
    "```\n\ne\n\n```",
    "| f |\n|---|\n| g |",
    "H\n---",
    "    i",
  ];
  const text = blocks.flatMap((first) => blocks.flatMap((second) => [first, second])).join("\n\n");
  let tokens = lex("", []);
  for (let end = 1; end <= text.length; end++) tokens = lex(text.slice(0, end), tokens);
  expect(tokens).toEqual(lex(text, []));
});

test.each(["js", "no-such-language"])("highlighting as %s changes no character", (language) => {
  const code = 'const a = "<b>&amp;"; // x\n';
  expect(
    highlight(code, language)
      .map(({ text }) => text)
      .join(""),
  ).toBe(code);
});
