import { expect, test } from "vitest";
import { sheetsOf } from "./sheets";

test("cells keep their columns", () => {
  expect(sheetsOf('[Sheet "March"]\nA1: item\tC1: cost\nB3: 1: 2\n')).toEqual([
    {
      title: "March",
      columns: ["", "A", "B", "C"],
      rows: [
        ["1", "item", "", "cost"],
        ["3", "", "1: 2"],
      ],
    },
  ]);
});

test.each(["A1: no sheet", '[Sheet "a"]\nA remark', '[Sheet "a"]\nB1: x\tA1: y', '[Sheet "a"]\nA1: x\tB2: y', ""])(
  "%j stays text",
  (text) => expect(sheetsOf(text)).toBeUndefined(),
);
