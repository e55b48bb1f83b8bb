import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { chat } from "../backend/api";
import { fakeBridge } from "../testing/bridge";
import { Transcript } from "./transcript.svelte";

const usage = { input: 5, output: 2, cached: 0, definitions: 1 };
const item = (seq: number, more?: Partial<chat.Item>): chat.Item => ({
  key: `k${seq}`,
  seq,
  turn: "t",
  kind: "assistant",
  ...more,
});

function transcriptOf(...items: chat.Item[]) {
  const transcript = new Transcript();
  for (const each of items) transcript.apply({ kind: "item", item: each });
  return transcript;
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("streamed text is drawn in batches, and leaves no timer", () => {
  const transcript = transcriptOf(item(1));
  for (const text of "abc") transcript.apply({ kind: "text", key: "k1", text });
  expect(transcript.items[0]?.text).toBeUndefined();
  vi.runOnlyPendingTimers();
  expect(transcript.items[0]?.text).toBe("abc");
  vi.advanceTimersByTime(20); // the frame that shows it
  expect(vi.getTimerCount()).toBe(0);
});

test("text that is still queued does not land on the finished item", () => {
  const transcript = transcriptOf(item(1));
  transcript.apply({ kind: "text", key: "k1", text: "abc" });
  transcript.apply({ kind: "item", item: item(1, { text: "abc" }) });
  vi.runAllTimers();
  expect(transcript.items.map(({ text }) => text)).toEqual(["abc"]);
});

test("a truncation drops from its seq on, and the tokens stay spent", () => {
  const transcript = transcriptOf(item(1), item(2), item(3, { kind: "end", end: { reason: "finished", usage } }));
  transcript.apply({ kind: "truncate", seq: 2 });
  expect(transcript.items.map(({ seq }) => seq)).toEqual([1]);
  expect(transcript.usage).toEqual(usage);
});

test("a match far up opens its own page, and the page before is added once", async () => {
  await fakeBridge({
    async Transcript(_, before) {
      const first = (before || 1000) - 20;
      return { items: Array.from({ length: 20 }, (_, index) => item(first + index)), earlier: first, usage };
    },
  });
  const transcript = new Transcript();
  await transcript.load("c", 300);
  expect(transcript.partial).toBe(true);
  expect(transcript.items.map(({ seq }) => seq)).toContain(300);
  await Promise.all([transcript.loadEarlier("c"), transcript.loadEarlier("c")]);
  expect(transcript.items).toHaveLength(40);
});

test("catching up keeps the earlier pages, unless another process has gone on", async () => {
  let stored = [item(2)];
  await fakeBridge({ Transcript: async () => ({ items: stored, usage }) });
  const transcript = transcriptOf(item(1), item(2));
  await transcript.catchUp("c");
  expect(transcript.items.map(({ seq }) => seq)).toEqual([1, 2]);
  stored = [item(2), item(3)];
  await transcript.catchUp("c");
  expect(transcript.items.at(-1)?.seq).toBe(3);
});
