import userEvent from "@testing-library/user-event";
import { beforeAll, expect, test, vi } from "vitest";
import { pressOnce } from "./once";

beforeAll(pressOnce);

function button() {
  const element = document.body.appendChild(document.createElement("button"));
  const pressed = vi.fn();
  element.addEventListener("click", pressed);
  return { element, pressed };
}

test("a double click presses once, and the next click presses again", async () => {
  const { element, pressed } = button();
  await userEvent.dblClick(element);
  expect(pressed).toHaveBeenCalledTimes(1);
  await userEvent.click(element);
  expect(pressed).toHaveBeenCalledTimes(2);
});

test("a held Enter presses once", async () => {
  const { element, pressed } = button();
  element.focus();
  await userEvent.keyboard("{Enter>5/}");
  expect(pressed).toHaveBeenCalledTimes(1);
});
