import { expect, test } from "vitest";
import { Returned } from "./returned";

test("messages come back in the order in which they were sent, before what is being typed", () => {
  const returned = new Returned();
  let draft = returned.putBack("typing", 2, "second");
  draft = returned.putBack(draft, 1, "first");
  expect(returned.putBack(draft, 3, "third")).toBe("first\nsecond\nthird\ntyping");
});

test("what was sent again or edited does not come back twice", () => {
  const returned = new Returned();
  returned.putBack("", 1, "first");
  expect(returned.putBack("", 2, "again")).toBe("again");
  expect(returned.putBack("again, edited", 3, "third")).toBe("third\nagain, edited");
});
