import { expect, test } from "vitest";
import type * as api from "../backend/api";
import { rowsOf } from "./rows";

let seq = 0;
const item = (kind: api.chat.ItemKind, more: Partial<api.chat.Item>) => ({
  key: `k${++seq}`,
  seq,
  turn: "t",
  kind,
  ...more,
});
const call = (tool: string, changed = 0) =>
  item("call", { call: { id: `c${seq}`, server: "s", tool, status: "succeeded", summary: "", changed } });
const end = (reason: api.chat.Reason) =>
  item("end", { end: { reason, usage: { input: 0, output: 0, cached: 0, definitions: 0 } } });
const say = (text: string) => item("assistant", { text });

test("three calls to one tool are one row, unless they changed files", () => {
  const items = [call("a"), call("a"), call("b"), call("b"), call("b"), call("c", 1), call("c", 1), call("c", 1)];
  expect(rowsOf(items).map(({ calls }) => calls?.length ?? 1)).toEqual([1, 1, 3, 1, 1, 1]);
});

test("an answer that was cut and continued is one document", () => {
  const rows = rowsOf([say("```\nx = "), end("length"), say("1\n"), end("length"), say("```\nDone."), end("finished")]);
  expect(rows.map(({ item }) => item.text ?? item.end?.reason)).toEqual(["```\nx = 1\n```\nDone.", "finished"]);
  expect(rowsOf([say("Cut"), end("length")])).toHaveLength(2);
});
