import { expect, test } from "vitest";

const sources = import.meta.glob<string>(["./*/**/*.{ts,svelte}", "!**/*.test.ts"], {
  query: "?raw",
  import: "default",
  eager: true,
});

/** For each folder, the other folders that it imports from, each with one file that does so. */
function importsByFolder(): Map<string, Map<string, string>> {
  const folders = new Map<string, Map<string, string>>();
  for (const [file, text] of Object.entries(sources)) {
    const [, folder = ""] = file.split("/");
    const imported = folders.get(folder) ?? new Map<string, string>();
    folders.set(folder, imported);
    for (const [, path = ""] of text.matchAll(/(?:from |import[ (])"(\.\.\/[^"]+)"/g)) {
      const [, other = ""] = new URL(path, new URL(file, "file:///")).pathname.split("/");
      if (other !== folder) imported.set(other, file);
    }
  }
  return folders;
}

test("imports between the page's folders run one way", () => {
  const folders = importsByFolder();
  expect(folders.get("chat")?.has("calls"), "the check sees no imports").toBe(true);

  const circles: string[] = [];
  const done = new Set<string>();
  function visit(folder: string, trail: string[]) {
    if (done.has(folder)) return;
    for (const [other, file] of folders.get(folder) ?? []) {
      const path = [...trail, folder];
      if (path.includes(other)) circles.push(`${[...path.slice(path.indexOf(other)), other].join(" → ")}, by ${file}`);
      else visit(other, path);
    }
    done.add(folder);
  }
  for (const folder of folders.keys()) visit(folder, []);
  expect(circles).toEqual([]);
});
