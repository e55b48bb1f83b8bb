import type { store } from "../backend/api";
import { backend, onEvent } from "../backend/backend";
import { live } from "../shell/live.svelte";
import type { Latest } from "../ui/latest.svelte";

const pageSize = 30;

/** One page of the records that a filter selects. Only that page is built, however far back the user goes. */
export class Timeline {
  /** Where each later page begins. It is empty on the newest page, and starts anew with each filter. */
  #starts: number[];
  readonly page: Latest<store.Record[]>;

  constructor(filter: () => store.Filter) {
    this.#starts = $derived((filter(), []));
    // One record more than is shown says whether there is an older page.
    const ask = () => backend.History({ ...filter(), before: this.#starts.at(-1), limit: pageSize + 1 });
    this.page = live(ask);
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
