import type { undo } from "../backend/api";
import { groupBy } from "../ui/group";
import { commonFolder, parentOf } from "./paths";

/** One line of a list of changes: a file or a folder, or all the changes in a repository, a database or build litter. */
export interface Entry {
  key: string;
  path: string;
  changes: [undo.Change, ...undo.Change[]];
  group?: undo.GroupKind;
  /** The paths that Go must be told to skip, for this entry to be left out. */
  skips: string[];
}

/** Gives changes their lines. A folder that is made or deleted only for what it holds has none. */
export function entriesOf(changes: undo.Change[]): Entry[] {
  const filled = new Set(changes.map(({ path }) => parentOf(path)));
  const emptied = new Set(changes.filter(({ kind }) => kind === "deleted").map(({ path }) => parentOf(path)));
  const onlyHolds = ({ folder, kind, path, group, flag, conflict }: undo.Change) =>
    folder &&
    !group &&
    !flag &&
    !conflict &&
    (kind === "created" ? filled.has(path) : kind === "deleted" && emptied.has(path));
  const keyOf = ({ group, kind, path, conflict }: undo.Change) =>
    group ? `${conflict ? "conflict" : "group"} ${group}` : `${kind} ${path}`;

  const shown = changes.filter((change) => !onlyHolds(change));
  return [...groupBy(shown, keyOf)].map(([key, changes]) => {
    const [{ path, group = path, groupKind, holds }] = changes;
    // A database's log lies beside it, not under it.
    const skips = groupKind === "database" ? changes.map((each) => each.path) : [holds ?? group];
    return { key, path: group, changes, group: groupKind, skips };
  });
}

/** The deepest folder that holds all the entries, and the places that they were moved from. */
export function baseOf(entries: Entry[]): string {
  return commonFolder(entries.flatMap(({ path, changes: [{ from }] }) => (from ? [path, from] : path)));
}
