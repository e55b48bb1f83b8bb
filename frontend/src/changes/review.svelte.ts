import { SvelteSet } from "svelte/reactivity";
import type { undo } from "../backend/api";
import type { Entry } from "./entries";
import { afterTicking, isFlagged, isPossible, isTicked, skipsOf } from "./ticks";
import { treeOf, type Node, type Tree } from "./tree";

/** A section with no more entries than this starts with all its folders open. */
const fewEntries = 12;

/** What the user has ticked, unfolded and picked in one change set. */
export class Review {
  readonly tree: Tree;
  /** The entries that are left out in their own right. Flagged ones start here. */
  #unticked = $state.raw<Entry[]>([]);
  /** The folders and sections that are not as they started. */
  #toggled = new SvelteSet<Node>();
  #skips = $derived(skipsOf(this.#unticked));
  /** How many entries are ticked before each place in the tree's list, so that any node is counted at once. */
  #tickedBefore = $derived.by(() => {
    const sums = [0];
    let sum = 0;
    for (const entry of this.tree.entries) sums.push((sum += +isTicked(entry, this.#skips)));
    return sums;
  });

  /** The node that the preview shows. */
  picked = $state.raw<Node>();

  /** The nodes that no folded one hides. */
  rows = $derived.by(() => {
    const rows: Node[] = [];
    const add = (node: Node) => {
      rows.push(node);
      if (this.isOpen(node)) node.children.forEach(add);
    };
    this.tree.sections.forEach(add);
    return rows;
  });

  /** How many entries can be applied at all. */
  readonly possible: number;

  constructor(changes: undo.Change[]) {
    this.tree = treeOf(changes);
    this.possible = this.tree.entries.filter(isPossible).length;
    this.#unticked = this.tree.entries.filter((entry) => isFlagged(entry) && isPossible(entry));
    let first = this.tree.sections[0];
    while (first && this.isOpen(first)) first = first.children[0];
    this.picked = first;
  }

  /** Counts the ticked entries at and under a node, or in the whole set. */
  ticked({ start, end } = { start: 0, end: this.tree.entries.length }): number {
    return (this.#tickedBefore[end] ?? 0) - (this.#tickedBefore[start] ?? 0);
  }

  entries({ start, end }: Node): Entry[] {
    return this.tree.entries.slice(start, end);
  }

  /** Ticks all of a node, or clears it if it is all ticked. */
  toggleTick(node: Node) {
    const chosen = this.entries(node).filter(isPossible);
    const clears = this.ticked(node) === chosen.length;
    this.#unticked = clears ? [...this.#unticked, ...chosen] : afterTicking(chosen, this.#unticked);
  }

  isOpen(node: Node): boolean {
    if (!node.children.length) return false;
    const section = this.tree.sections.find(({ section }) => section === node.section) ?? node;
    return (node === section || section.end - section.start <= fewEntries) !== this.#toggled.has(node);
  }

  toggleOpen(node: Node) {
    if (!this.#toggled.delete(node)) this.#toggled.add(node);
  }

  /** What Go must be told beside the yes. */
  get choice(): { skip: string[]; include: string[] } {
    const wanted = this.tree.entries.filter((entry) => isFlagged(entry) && isTicked(entry, this.#skips));
    return { skip: [...this.#skips], include: wanted.map(({ path }) => path) };
  }
}
