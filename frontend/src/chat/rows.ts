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

/** Says that the item at `at` goes on with an answer that the model's length limit cut off. */
const continues = (items: Item[], at: number) =>
  items[at]?.kind === "assistant" && items[at - 1]?.end?.reason === "length" && items[at - 2]?.kind === "assistant";

export function rowsOf(items: Item[]): Row[] {
  const rows: Row[] = [];
  for (let at = 0, item; (item = items[at]);) {
    let end = at + 1;
    while (continues(items, end + 1)) end += 2;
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
