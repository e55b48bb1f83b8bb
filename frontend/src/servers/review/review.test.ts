import { expect, test } from "vitest";
import type { catalog, Launch, store } from "../../backend/api";
import { fakeBridge } from "../../testing/bridge";
import { Review } from "./review.svelte";

const line = {
  kind: "tool",
  name: "delete_note",
  status: "new",
  class: "irreversible_write",
  raw: "{}",
} as catalog.Line;

test("the user's own choices outlast a changed command, and its suggestions follow it", async () => {
  let suggested: store.Reach = {
    extra: [{ path: "/wrong" }],
    sites: ["old.example", "kept.example", "unwanted.example"],
  };
  const offer = { fingerprint: "f", tools: [line], others: [] } as unknown as catalog.Review;
  const sent = await fakeBridge({
    ReviewLaunch: (_, reach) => Promise.resolve({ reach: reach ?? suggested } as Launch),
    ReviewTools: () => Promise.resolve(offer),
  });
  const review = new Review("notes");
  await review.begin();
  await review.change({ extra: [{ path: "/wrong" }, { path: "/own" }], sites: ["old.example", "kept.example"] });
  await review.start();
  review.pick(line, { off: true });

  suggested = { extra: [{ path: "/right" }], sites: ["kept.example", "unwanted.example"] };
  await review.recheck();
  expect(review.launch.value?.reach).toMatchObject({
    extra: [{ path: "/own" }, { path: "/right" }],
    sites: ["kept.example"],
  });
  await review.start();
  await review.accept(offer);
  expect(sent("AcceptReview")).toMatchObject([["notes", "f", [{ name: "delete_note", off: true }]]]);
});
