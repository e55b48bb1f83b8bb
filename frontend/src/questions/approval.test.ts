import { act, fireEvent, render, screen } from "@testing-library/svelte";
import { userEvent } from "@testing-library/user-event";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { inbox } from "../backend/api";
import Overlays from "../shell/Overlays.svelte";
import { fakeBridge } from "../testing/bridge";
import { questions } from "./questions.svelte";

const user = userEvent.setup({ delay: null });
const button = (name: string) => screen.getByRole("button", { name });
const wait = (ms: number) => act(() => void vi.advanceTimersByTime(ms));
let answers: () => unknown[];

function question(id: string, approval?: Partial<inbox.Approval>): inbox.Question {
  return {
    id,
    kind: "approval",
    workspace: "w",
    state: "here",
    asked: new Date().toISOString(),
    conversation: "c",
    step: "s",
    expires: new Date(Date.now() + 300_000).toISOString(),
    server: "mail",
    tool: "send",
    approval: {
      sentence: `Send ${id}`,
      class: "external_communication",
      why: "",
      targets: [],
      fields: [],
      arguments: "{}",
      undoable: false,
      warnings: [],
      offers: [
        { id: "allow", label: "Allow this site" },
        { id: "block", label: "Block this tool", block: true },
      ],
      ...approval,
    },
  };
}

const ask = (...asked: inbox.Question[]) => act(() => asked.forEach((each) => questions.add(each)));

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  // The testing library waits on a timer after each action, and advances it only through this name.
  vi.stubGlobal("jest", vi);
  const calls = await fakeBridge();
  answers = () => calls("Answer").flat();
  render(Overlays);
});

afterEach(() => void vi.useRealTimers());

test("Approve ignores its first moments", async () => {
  await ask(question("a"));
  await wait(400);
  await user.click(button("Approve"));
  expect(answers()).toEqual([]);
  await wait(400);
  await user.click(button("Approve"));
  expect(answers()).toEqual([{ id: "a", answer: "approve" }]);
});

test("Enter never approves, wherever the focus is, and Space on the button does", async () => {
  await ask(question("a"));
  await wait(1000);
  await user.keyboard("{Enter} ");
  await user.click(button("Add a note"));
  await user.keyboard("{Enter}");
  button("Approve").focus();
  await user.keyboard("{Enter}");
  expect(answers()).toEqual([]);
  await user.keyboard(" ");
  expect(answers()).toEqual([{ id: "a", answer: "approve" }]);
});

test("a double click does not approve the step's next call, nor carry a rule to it", async () => {
  await ask(question("a"), question("b"));
  await wait(1000);
  await user.click(screen.getByRole("checkbox", { name: "Allow this site" }));
  await user.click(button("Approve"));
  screen.getByRole("heading", { name: "Send b" });
  await user.click(button("Approve"));
  expect(answers()).toEqual([{ id: "a", answer: "approve", offer: "allow" }]);
  await wait(1000);
  await user.click(button("Approve"));
  expect(answers().at(-1)).toEqual({ id: "b", answer: "approve" });
});

test("the click that raises the window does not approve", async () => {
  await ask(question("a"));
  await wait(1000);
  await fireEvent.focus(window);
  await user.click(button("Approve"));
  expect(answers()).toEqual([]);
});

test("a denial carries its note, and never an allow rule", async () => {
  await ask(question("a"));
  await user.click(screen.getByRole("checkbox"));
  await user.click(button("Add a note"));
  await user.keyboard("Ask Ana");
  await user.click(button("Deny"));
  expect(answers()).toEqual([{ id: "a", answer: "deny", note: "Ask Ana" }]);
});

test("a block rule goes only with a denial", async () => {
  await ask(question("a"));
  await wait(1000);
  await user.click(button("Other choices"));
  await user.click(screen.getByRole("menuitemradio", { name: "Block this tool" }));
  await user.click(button("Approve"));
  await user.click(button("Deny and block"));
  expect(answers()).toEqual([{ id: "a", answer: "deny", offer: "block" }]);
});

test("every argument shows as text, with hidden characters spelled out", async () => {
  const to = { name: "to", value: "ana@example.com", role: "recipient" } as const;
  const fields = [to, { name: "<b>body</b>", value: "<img src=x>\ngpj\u202e.exe" }];
  await ask(question("a", { fields, targets: [{ ...to, origin: "You typed this", trusted: true }] }));
  const dialog = screen.getByRole("dialog");
  for (const text of ["ana@example.com", "You typed this", "<b>body</b>", "<img src=x>\ngpjU+202E.exe"])
    expect(dialog.textContent).toContain(text);
  expect(dialog.querySelector("img, b")).toBeNull();
});

test("putting the dialog aside answers nothing, and leaves no timer", async () => {
  await ask(question("a"));
  await fireEvent(screen.getByRole("dialog"), new Event("cancel"));
  await wait(1);
  expect(screen.queryByRole("dialog")).toBeNull();
  expect(answers()).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a list from Go that an event overtook does not bring a settled question back", () => {
  const adopt = questions.expectList();
  questions.settle("a");
  adopt([question("a")]);
  expect(questions.waiting).toEqual([]);
});
