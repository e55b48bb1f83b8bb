import type { store } from "../backend/api";
import { backend, onEvent } from "../backend/backend";
import { live } from "../state/live.svelte";
import type { Latest } from "../ui/latest.svelte";

const pageSize = 30;

/** Says that a record only notes that an approval was asked for. The record of its call says that too. */
const onlyAsks = ({ kind, status, why }: store.Record) => kind === "question" && !status && !why;

/** Fetches up to `wanted` records. Those that only ask are left out, unless the user asks for their kind or id. */
async function fetchPage(filter: store.Filter, wanted: number): Promise<store.Record[]> {
  const records: store.Record[] = [];
  for (let { before } = filter; records.length < wanted;) {
    const page = await backend.History({ ...filter, before, limit: 2 * wanted });
    records.push(...page.filter((record) => filter.kind || filter.text?.includes(record.id) || !onlyAsks(record)));
    if (page.length < 2 * wanted) break;
    before = page.at(-1)?.seq;
  }
  return records;
}

/** One page of the records that a filter selects. Only that page is built, however far back the user goes. */
export class Timeline {
  /** Where each later page begins. It is empty on the newest page, and starts anew with each filter. */
  #starts: number[];
  readonly page: Latest<store.Record[]>;

  constructor(filter: () => store.Filter) {
    this.#starts = $derived((filter(), []));
    // One record more than is shown says whether there is an older page.
    const ask = () => fetchPage({ ...filter(), before: this.#starts.at(-1) }, pageSize + 1);
    this.page = live(ask, ["history"]);
    // Go reports a change only once a turn is over.
    $effect(() => onEvent("update", ({ update }) => update?.item?.call && this.page.take(ask())));
  }

  get records(): store.Record[] {
    return this.page.value?.slice(0, pageSize) ?? [];
  }

  get hasOlder(): boolean {
    return (this.page.value?.length ?? 0) > pageSize;
  }

  get hasNewer(): boolean {
    return this.#starts.length > 0;
  }

  older() {
    const last = this.records.at(-1);
    if (last && !this.page.busy) this.#starts = [...this.#starts, last.seq];
  }

  newer() {
    this.#starts = this.#starts.slice(0, -1);
  }
}
