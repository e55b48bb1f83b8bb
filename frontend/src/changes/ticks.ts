import type { Entry } from "./entries";
import { lineage } from "./paths";

export const isFlagged = ({ changes }: Entry) => !!changes[0].flag;
export const isPossible = ({ changes }: Entry) => !changes[0].conflict;

/** The paths whose skipping takes an entry along. Go leaves out all that lies under one, and each move that starts there. */
const dependencies = ({ changes: [{ path, from = "" }] }: Entry) => [...lineage(path), ...lineage(from)];

export function skipsOf(unticked: Entry[]): ReadonlySet<string> {
  return new Set(unticked.flatMap(({ skips }) => skips));
}

export function isTicked(entry: Entry, skips: ReadonlySet<string>): boolean {
  return isPossible(entry) && !(skips.size > 0 && dependencies(entry).some((path) => skips.has(path)));
}

/** Returns what is still unticked. What the chosen depend on is ticked too, unless it is flagged: that takes a tick of its own. */
export function afterTicking(chosen: Entry[], unticked: Entry[]): Entry[] {
  const own = new Set(chosen);
  const needed = new Set(chosen.flatMap(dependencies));
  return unticked.filter(
    (entry) => !own.has(entry) && (isFlagged(entry) || !entry.skips.some((path) => needed.has(path))),
  );
}
