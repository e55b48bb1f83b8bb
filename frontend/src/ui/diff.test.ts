import { expect, test } from "vitest";
import { diffLines, markDifferences } from "./diff";

test("content that looks like a header is still shown", () => {
  expect(
    diffLines("--- a\n+++ b\n@@ -1 +1 @@\n--- old\n+++ new\n@@ -9 +9 @@\n same\n\\ No newline at end of file\n"),
  ).toEqual([
    { kind: "removed", text: "-- old" },
    { kind: "added", text: "++ new" },
    { kind: "gap", text: "" },
    { kind: "same", text: "same" },
    { kind: "note", text: "No newline at end of file" },
  ]);
});

test("text without a hunk is shown as a note", () => {
  expect(diffLines("The files differ.")).toEqual([{ kind: "note", text: "The files differ." }]);
});

test("the words that differ are marked, where lines pair up", () => {
  const marked = (diff: string) =>
    markDifferences(diffLines(diff)).map(({ text, differs }) => differs && text.slice(...differs));
  expect(marked("@@\n-Paint in March.\n+Paint in May.\n")).toEqual(["March", "May"]);
  expect(marked("@@\n-Paint in March.\n+Paint in May.\n+Dry.\n")).toEqual([undefined, undefined, undefined]);
});
