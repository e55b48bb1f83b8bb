import { expect, test } from "vitest";
import { fakeBridge } from "../testing/bridge";
import { app } from "./app.svelte";

const conversation = (id: string, day: number) => ({
  id,
  workspace: "w",
  title: id,
  updated: `2027-01-0${day}T00:00:00Z`,
});

test("a change fetches only what it changed", async () => {
  const called = await fakeBridge({
    Conversations: () => Promise.resolve([conversation("b", 2), conversation("a", 1)]),
    Conversation: (id) =>
      id === "gone" ? Promise.reject(new Error("Not found.")) : Promise.resolve(conversation(id, 3)),
  });
  const counts = () =>
    (["Overview", "Conversations", "Conversation", "Draft"] as const).map((name) => called(name).length);
  expect(counts()).toEqual([1, 1, 0, 1]);

  await app.refresh(["conversations"], "a");
  expect(app.conversations.map(({ id }) => id)).toEqual(["a", "b"]);
  await app.refresh(["history"]);
  expect(counts()).toEqual([1, 1, 1, 1]);
  expect(app.revisions).toEqual({ overview: 1, conversations: 2, history: 2 });

  await app.refresh(["overview"]);
  expect(counts()).toEqual([2, 1, 1, 1]);
  await app.refresh(["conversations"], "gone");
  expect(counts()).toEqual([2, 2, 2, 1]);
});
