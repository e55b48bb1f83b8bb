import { expect, test } from "vitest";
import type { undo } from "../backend/api";
import { Review } from "./review.svelte";

const change = (kind: undo.Kind, path: string, more?: Partial<undo.Change>): undo.Change => ({
  kind,
  path: `/r/${path}`,
  ...more,
});
const outline = ({ rows }: Review) => rows.map(({ depth, name }) => " ".repeat(depth) + name);

function toggle(review: Review, name: string) {
  const node = review.rows.find((row) => row.name === name);
  if (!node) throw new Error(`There is no row ${name}.`);
  review.toggleTick(node);
}

const git = { group: "/r/.git", groupKind: "git" } as const;
const mixed = [
  change("changed", ".git/index", git),
  change("created", ".git/objects/ab/cd", git),
  change("created", ".git/hooks/pre-commit", { flag: "It runs later." }),
  change("created", "Papers", { folder: true }),
  change("created", "Papers/2026", { folder: true }),
  change("moved", "Papers/2026/a.pdf", { from: "/r/Old/a.pdf" }),
  change("deleted", "Old", { folder: true }),
  change("changed", "notes.txt", { conflict: "It has changed since." }),
];

test("what needs care comes first, moves lie under their destination, and git is one line", () => {
  expect(outline(new Review(mixed))).toEqual([
    "Look closer",
    " .git/hooks/pre-commit",
    "Cannot be applied",
    " notes.txt",
    "Deleted",
    " Old",
    "Moved",
    " Papers/2026",
    "  a.pdf",
    "Made by tools",
    " .git",
  ]);
});

test("a flagged change is left out until it gets a tick of its own", () => {
  const review = new Review(mixed);
  expect(review.choice).toEqual({ skip: ["/r/.git/hooks/pre-commit"], include: [] });
  toggle(review, ".git");
  toggle(review, ".git");
  expect(review.choice.include).toEqual([]);
  toggle(review, ".git/hooks/pre-commit");
  expect(review.choice).toEqual({ skip: [], include: ["/r/.git/hooks/pre-commit"] });
});

test("git's records are not shown as ticked while their lost history is left out", () => {
  const review = new Review([
    change("changed", ".git/index", git),
    change("deleted", ".git/objects/ab/cd", { flag: "It deletes history.", holds: "/r/.git" }),
  ]);
  expect(review.ticked()).toBe(0);
  toggle(review, ".git/objects/ab/cd");
  expect([review.ticked(), review.choice]).toEqual([2, { skip: [], include: ["/r/.git/objects/ab/cd"] }]);
});

test("the ticks show what a skipped path takes with it", () => {
  const review = new Review(mixed);
  expect(review.ticked()).toBe(3);
  toggle(review, "Old");
  expect(review.ticked()).toBe(1);
  toggle(review, "a.pdf");
  expect(review.ticked()).toBe(3);
});

test("ticking what a flagged folder holds does not tick the folder", () => {
  const review = new Review([
    change("moved", ".config", { from: "/r/settings", folder: true, items: 2, flag: "It runs later." }),
    change("created", ".config/a.txt"),
  ]);
  toggle(review, "a.txt");
  expect([review.ticked(), review.choice.include]).toEqual([0, []]);
});

test("Windows paths, and paths that share no folder, make a tree too", () => {
  const created = (path: string): undo.Change => ({ kind: "created", path });
  expect(outline(new Review(["C:\\a\\b\\1", "D:\\2"].map(created)))).toEqual(["New", " C:\\a\\b", "  1", " D:", "  2"]);
  expect(outline(new Review(["/a/1", "/ab/2"].map(created)))).toEqual(["New", " a", "  1", " ab", "  2"]);
});

test("a large set starts folded", () => {
  const review = new Review(Array.from({ length: 10_000 }, (_, i) => change("created", `${i % 10}/${i}.txt`)));
  expect(review.rows).toHaveLength(11);
  toggle(review, "3");
  expect(review.choice.skip).toHaveLength(1000);
});
