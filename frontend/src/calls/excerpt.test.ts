import { expect, test } from "vitest";
import { around } from "./excerpt";

const lease = "[Page 1]\nLease\n[Page 2: a scan]\nBo’s **early** termi-\nnation (free).\n\n[Page 3]\nEnd";

test("a quotation is found across line ends and marks, with its page", () => {
  expect(around("bo's early termination (free)", lease)).toMatchObject({
    found: "Bo’s **early** termi- nation (free)",
    before: "",
    after: ".",
    place: "Page 2",
  });
});

test.each(["late termination", "", " - "])("%j is not found", (words) => {
  expect(around(words, lease)).toBeUndefined();
});
