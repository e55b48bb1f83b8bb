import type * as api from "../backend/api";

type Item = api.chat.Item;

/** What the transcript draws as one thing: an item, a run of calls to one tool, or an answer that was continued. */
export interface Row {
  /** The first of its items, or all of a continued answer as one. */
  item: Item;
  items: Item[];
  calls?: [api.result.Card, ...api.result.Card[]];
}

/** The fewest calls that are folded into one line. */
const shortestRun = 3;

// A call that really changed files keeps its own card, with its Undo. So does one that has a view.
const alike = ({ call: a }: Item, { call: b }: Item) =>
  !!a && !!b && a.server === b.server && a.tool === b.tool && !a.changed && !b.changed && !a.view && !b.view;

const cutsShort = ({ end }: Item) => !!end && ["length", "stopped", "error"].includes(end.reason);

/** Returns the place of the item that goes on with the answer at `at`, if a limit, a stop, a failure or a kill cut that short. */
function continuation(items: Item[], at: number): number | undefined {
  if (items[at]?.kind !== "assistant") return undefined;
  let next = at + 1;
  for (let item; (item = items[next]) && cutsShort(item);) next++;
  return items[next]?.kind === "assistant" && (next > at + 1 || items[at].partial) ? next : undefined;
}

/** Returns all that the model said in some items, with each continued answer in one piece. */
export function answerOf(items: Item[]): string {
  return rowsOf(items)
    .flatMap(({ item }) => (item.kind === "assistant" && item.text ? [item.text] : []))
    .join("\n\n");
}

export function rowsOf(items: Item[]): Row[] {
  const rows: Row[] = [];
  for (let at = 0, item; (item = items[at]);) {
    let end = at + 1;
    for (let next; (next = continuation(items, end - 1));) end = next + 1;
    if (end > at + 1) {
      const parts = items.slice(at, end);
      rows.push({ item: { ...item, text: parts.map(({ text = "" }) => text).join("") }, items: parts });
      at = end;
      continue;
    }
    for (let next; (next = items[end]) && alike(item, next);) end++;
    if (item.call && end - at >= shortestRun) {
      const others = items.slice(at + 1, end).flatMap(({ call }) => call ?? []);
      rows.push({ item, items: items.slice(at, end), calls: [item.call, ...others] });
      at = end;
    } else {
      rows.push({ item, items: [item] });
      at++;
    }
  }
  return rows;
}
