import type * as api from "../backend/api";
import { backend } from "../backend/backend";
import { painted } from "../ui/painted";

/** The bounds on the pause between two drawings of streamed text, however fast it comes. */
const pauseMs = { least: 60, most: 1500 };
/** How many items are drawn at a time when a conversation opens, from its end backwards. */
export const drawAtOnce = 6;
/** How many messages follow the one that a search found. */
const afterMatch = 12;

/** Adds up token counts. */
export function total(all: api.store.Usage[]): api.store.Usage {
  const sum = (part: keyof api.store.Usage) => all.reduce((tokens, usage) => tokens + usage[part], 0);
  return { input: sum("input"), output: sum("output"), cached: sum("cached"), definitions: sum("definitions") };
}

/** Fetches the last page, or else a partial one that holds a message further up. */
async function pageWith(conversation: string, seq: number) {
  const last = await backend.Transcript(conversation, 0);
  const partial = seq > 0 && seq < (last.items[0]?.seq ?? 0);
  return { page: partial ? await backend.Transcript(conversation, seq + afterMatch) : last, partial };
}

/** The part of a conversation that is on show, kept up with a running turn. */
export class Transcript {
  #queue: api.chat.Update[] = [];
  #timer?: ReturnType<typeof setTimeout>;
  #pause = pauseMs.least;
  /** The items that have come while a page is being fetched. */
  #sinceLoad?: api.chat.Item[];

  items = $state<api.chat.Item[]>([]);
  turns = $derived.by(() => {
    const turns: Record<string, api.chat.Item[]> = {};
    for (const item of this.items) (turns[item.turn] ??= []).push(item);
    return turns;
  });
  /** How many of the first items are still to be drawn. */
  undrawn = $state(0);
  /** The seq to ask for the page before these items, or zero at the start. */
  earlier = $state(0);
  /** The items end before the conversation does, because a search opened it further up. */
  partial = $state(false);
  /** The seq of the message to bring into view. */
  sought = $state(0);
  usage = $state<api.store.Usage>(total([]));
  /** What a running turn waits for, such as a rate limit. */
  waiting = $state("");
  /** What a running turn has used of its budget. */
  spending = $state.raw<api.chat.Spending>();
  /** The latest checklist, which takes the place of the earlier ones. */
  checklist = $derived(this.items.findLast(({ kind }) => kind === "checklist"));

  /** Shows the last page, or the one that holds a message. */
  async load(conversation: string, seq = 0) {
    const meanwhile: api.chat.Item[] = (this.#sinceLoad = []);
    const { page, partial } = await pageWith(conversation, seq);
    this.undrawn = seq || this.items.length ? 0 : Math.max(0, page.items.length - drawAtOnce);
    this.items = page.items;
    this.earlier = page.earlier ?? 0;
    this.usage = page.usage;
    this.partial = partial;
    this.sought = seq;
    this.#sinceLoad = undefined;
    // A running turn may have gone on since Go made the page. An item with nothing in it only announces a stream.
    for (const item of meanwhile) if (item.call || item.end || item.text || !this.#has(item)) this.#put(item);
  }

  /** Shows the last page again if the conversation now ends elsewhere, because another process went on with it. */
  async catchUp(conversation: string) {
    if (this.partial) return;
    const { items } = await backend.Transcript(conversation, 0);
    const [stored, shown] = [items.at(-1), this.items.at(-1)];
    if (stored?.key !== shown?.key || stored?.turn !== shown?.turn || stored?.text !== shown?.text)
      await this.load(conversation);
  }

  /** Shows the conversation anew because another version follows a message, which stays on show. */
  async reloadAround(conversation: string, seq: number) {
    const before = this.items.filter((item) => item.seq < seq);
    const { page, partial } = await pageWith(conversation, seq);
    this.items = [...before, ...page.items.filter((item) => item.seq >= seq)];
    this.usage = page.usage;
    this.partial = partial;
    this.sought = 0;
  }

  async loadEarlier(conversation: string) {
    const before = this.earlier;
    const page = await backend.Transcript(conversation, before);
    if (before !== this.earlier) return;
    this.items.unshift(...page.items);
    this.earlier = page.earlier ?? 0;
  }

  apply(update: api.chat.Update) {
    if (update.spending || update.item?.end || update.kind === "reload") this.spending = update.spending;
    if (update.spending) return;
    this.#queue.push(update);
    if (update.item) this.#sinceLoad?.push(update.item);
    if (update.kind === "text" || update.kind === "reasoning")
      this.#timer ??= setTimeout(() => this.#drawStreamed(), this.#pause);
    else this.#flush();
  }

  /** The longer a drawing takes, the longer the pause after it, so that a slow computer still has time for typing. */
  async #drawStreamed() {
    const start = performance.now();
    this.#flush();
    await painted();
    this.#pause = Math.min(Math.max(4 * (performance.now() - start), pauseMs.least), pauseMs.most);
  }

  #flush() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const { kind, key, item, text = "", seq = 0 } of this.#queue.splice(0)) {
      this.waiting = kind === "waiting" ? text : "";
      if (kind === "item" && item) this.#put(item);
      else if (kind === "truncate") this.items = this.items.filter((kept) => kept.seq < seq);
      else if (kind === "text" || kind === "reasoning") {
        const streaming = this.items.findLast((each) => each.key === key);
        if (streaming) streaming[kind] = (streaming[kind] ?? "") + text;
      }
    }
  }

  #has(item: api.chat.Item): boolean {
    return this.items.some(({ key }) => key === item.key);
  }

  #put(item: api.chat.Item) {
    const at = this.items.findLastIndex(({ key }) => key === item.key);
    this.items[at < 0 ? this.items.length : at] = item;
    if (at < 0 && item.end) this.usage = total([this.usage, item.end.usage]);
  }
}
