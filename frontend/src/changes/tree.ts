import ArrowRight from "@lucide/svelte/icons/arrow-right";
import Ban from "@lucide/svelte/icons/ban";
import Cog from "@lucide/svelte/icons/cog";
import Pencil from "@lucide/svelte/icons/pencil";
import Plus from "@lucide/svelte/icons/plus";
import Trash from "@lucide/svelte/icons/trash";
import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
import type { undo } from "../backend/api";
import { groupBy } from "../ui/group";
import type { Icon, Tone } from "../ui/types";
import { baseOf, entriesOf, type Entry } from "./entries";
import { commonFolder, relative } from "./paths";

/** The parts of a review, in their order: what needs the most care comes first. */
export const sections = {
  flagged: { word: "Look closer", icon: TriangleAlert, tone: "warn" },
  conflict: { word: "Cannot be applied", icon: Ban, tone: "warn" },
  deleted: { word: "Deleted", icon: Trash, tone: "danger" },
  changed: { word: "Changed", icon: Pencil, tone: "accent" },
  created: { word: "New", icon: Plus, tone: "ok" },
  moved: { word: "Moved", icon: ArrowRight, tone: "accent" },
  other: { word: "Made by tools", icon: Cog, tone: "neutral" },
} satisfies Record<string, { word: string; icon: Icon; tone: Tone }>;

export type Section = keyof typeof sections;

/** A section, a folder in it, or an entry. */
export interface Node {
  name: string;
  section: Section;
  /** It is zero for a section. */
  depth: number;
  parent?: Node;
  children: Node[];
  entry?: Entry;
  /** The entries at and under it are those from `start` up to `end` in the tree's list. */
  start: number;
  end: number;
}

/** A change set as it is reviewed. */
export interface Tree {
  /** The folder that holds all of it. */
  base: string;
  sections: Node[];
  /** In the order of their rows. */
  entries: Entry[];
}

export function sectionOf({ group, changes: [{ kind, flag, conflict }] }: Entry): Section {
  if (conflict) return "conflict";
  if (flag) return "flagged";
  return group === "git" || group === "litter" ? "other" : group ? "changed" : kind;
}

/** Sorts changes into sections, and within each into folders. A move lies under its destination. */
export function treeOf(changes: undo.Change[]): Tree {
  const all = entriesOf(changes);
  const base = baseOf(all);
  const entries: Entry[] = [];

  /** Makes a node, and gives it the entries that `fill` adds. */
  function grow(name: string, section: Section, parent: Node | undefined, fill: (node: Node) => void): Node {
    const depth = parent ? parent.depth + 1 : 0;
    const node: Node = { name, section, depth, parent, children: [], start: entries.length, end: 0 };
    fill(node);
    node.end = entries.length;
    parent?.children.push(node);
    return node;
  }

  function fill(parent: Node, folder: string, inside: Entry[]) {
    // What must be read is never folded away in a folder.
    const flat = parent.section === "flagged" || parent.section === "other";
    const byFolder = groupBy(inside, ({ path }) =>
      flat ? "" : (/^[^\\/]+[\\/]/.exec(relative(path, folder))?.[0] ?? ""),
    );
    for (const [name, some] of byFolder) {
      if (!name) continue;
      // A chain of folders that hold nothing else is one row.
      const deepest = commonFolder(some.map(({ path }) => path));
      grow(relative(deepest, folder), parent.section, parent, (node) => fill(node, deepest, some));
    }
    for (const entry of byFolder.get("") ?? [])
      grow(relative(entry.path, folder), parent.section, parent, (node) => entries.push((node.entry = entry)));
  }

  const bySection = groupBy(all, sectionOf);
  const tops = (Object.keys(sections) as Section[]).flatMap((section) => {
    const inside = bySection.get(section);
    return inside ? grow(sections[section].word, section, undefined, (node) => fill(node, base, inside)) : [];
  });
  return { base, sections: tops, entries };
}
