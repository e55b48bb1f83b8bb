import { expect, test } from "vitest";
import { pieces } from "./hidden";

test.each([
  ["\u202e", "U+202E"],
  ["\u200b\u2066", "U+200B U+2066"],
  ["\u{e0041}", "U+E0041"],
  ["\ufe0f", "U+FE0F"],
  ["\u3164", "U+3164"],
  ["\x1b", "U+001B"],
  ["\r", "U+000D"],
])("%j is spelled %s", (hidden, text) => {
  expect(pieces(`a${hidden}b`)).toEqual([
    { text: "a", hidden: false },
    { text, hidden: true },
    { text: "b", hidden: false },
  ]);
});

test("ordinary text in any script stays whole", () => {
  const text = "Zoë\t日本語 שלום 🙂\r\nnext\n";
  expect(pieces(text)).toEqual([{ text, hidden: false }]);
});
