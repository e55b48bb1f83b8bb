import { act, fireEvent, render, screen } from "@testing-library/svelte";
import { userEvent } from "@testing-library/user-event";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { inbox, InboxItem } from "../backend/api";
import Overlays from "../shell/Overlays.svelte";
import { fakeBridge } from "../testing/bridge";
import "../ui/MenuPopup.svelte"; // Compiled here, so that no test waits for that.
import { questions } from "./questions.svelte";

const user = userEvent.setup({ delay: null });
const button = (name: string) => screen.getByRole("button", { name });
const wait = (ms: number) => act(() => void vi.advanceTimersByTime(ms));
/** The open questions on Go's side, and the answers that it got, one list for each request. */
let open: InboxItem[];
let sent: inbox.Answer[][];

function question(id: string, approval?: Partial<inbox.Approval>, more?: Partial<InboxItem>): InboxItem {
  return {
    id,
    kind: "approval",
    workspace: "w",
    workspaceName: "Personal",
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
    ...more,
  };
}

async function ask(...asked: InboxItem[]) {
  open = [...open, ...asked];
  await act(() => Promise.all(asked.map((each) => questions.asked(each))));
}

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  // The testing library waits on a timer after each action, and advances it only through this name.
  vi.stubGlobal("jest", vi);
  [open, sent] = [[], []];
  await fakeBridge({
    Inbox: async () => open,
    async Answer(answers) {
      sent.push(answers);
      open = open.filter(({ id }) => !answers.some((answer) => answer.id === id));
    },
  });
  await questions.refresh();
  questions.putAside();
  render(Overlays);
});

afterEach(() => void vi.useRealTimers());

test("Approve ignores its first moments", async () => {
  await ask(question("a"));
  await wait(400);
  await user.click(button("Approve"));
  expect(sent).toEqual([]);
  await wait(400);
  await user.click(button("Approve"));
  expect(sent).toEqual([[{ id: "a", answer: "approve" }]]);
});

test("Enter never approves, wherever the focus is, and Space on the button does", async () => {
  await ask(question("a"));
  await wait(1000);
  await user.keyboard("{Enter} ");
  await user.click(button("Add a note"));
  await user.keyboard("{Enter}");
  button("Approve").focus();
  await user.keyboard("{Enter}");
  expect(sent).toEqual([]);
  await user.keyboard(" ");
  expect(sent).toEqual([[{ id: "a", answer: "approve" }]]);
});

test.each(["Approve", "Deny"])("a quick second click on %s does not answer the next question", async (name) => {
  await ask(question("a"), question("b", {}, { step: "next" }));
  await wait(1000);
  await user.click(screen.getByRole("checkbox", { name: "Allow this site" }));
  await user.click(button(name));
  await screen.findByRole("heading", { name: "Send b" });
  await user.click(button(name));
  expect(sent).toHaveLength(1);
  await wait(1000);
  await user.click(button("Approve"));
  expect(sent.at(-1)).toEqual([{ id: "b", answer: "approve" }]);
});

test("the click that raises the window does not approve", async () => {
  await ask(question("a"));
  await wait(1000);
  await fireEvent.focus(window);
  await user.click(button("Approve"));
  expect(sent).toEqual([]);
});

test("a denial carries its note, and never an allow rule", async () => {
  await ask(question("a"));
  await wait(1000);
  await user.click(screen.getByRole("checkbox"));
  await user.click(button("Add a note"));
  await user.keyboard("Ask Ana");
  await user.click(button("Deny"));
  expect(sent).toEqual([[{ id: "a", answer: "deny", note: "Ask Ana" }]]);
});

test("a block is never offered as a tick box, and goes only with a denial", async () => {
  await ask(question("a", { offers: [{ id: "block", label: "Block this tool", block: true }] }));
  expect(screen.queryByRole("checkbox")).toBeNull();
  await user.click(button("Block…"));
  await user.click(await screen.findByRole("menuitem", { name: /Block this tool/ }));
  expect(sent).toEqual([[{ id: "a", answer: "deny", offer: "block" }]]);
});

test("a call that can be undone is not called permanent", async () => {
  await ask(question("a", { class: "irreversible_write", undoable: true, undoNote: "You can undo this." }));
  expect(screen.getByRole("dialog").textContent).not.toContain("permanent");
});

test("a list sends all its answers at once, denies what is not ticked, and makes its rule once", async () => {
  await ask(question("a", { warnings: ["Careful."] }), question("b", { ticked: true }), question("c"));
  await wait(1000);
  expect(screen.getByRole("alert").textContent).toContain("Careful.");
  button("Approve 1, deny 2");
  await user.click(screen.getByRole("checkbox", { name: "Send c" }));
  await user.click(screen.getByRole("checkbox", { name: "Allow this site" }));
  await user.click(button("Approve 2, deny 1"));
  expect(sent).toEqual([
    [
      { id: "a", answer: "deny" },
      { id: "b", answer: "approve", offer: "allow" },
      { id: "c", answer: "approve" },
    ],
  ]);
});

test("a list that grows or changes makes its button wait again", async () => {
  await ask(question("a", { ticked: true }), question("b", { ticked: true }));
  await wait(1000);
  await ask(question("c", { ticked: true }));
  await user.click(button("Approve all 3"));
  await wait(1000);
  open = [question("a", { ticked: true, diff: "@@\n+other" }), ...open.slice(1)];
  await act(() => questions.refresh());
  await user.click(button("Approve all 3"));
  expect(sent).toEqual([]);
});

test("every argument shows as text, with hidden characters spelled out", async () => {
  const to = { name: "to", value: "ana@example.com", role: "recipient" } as const;
  const fields = [to, { name: "<b>body</b>", value: "<img src=x>\ngpj\u202e.exe" }];
  const tables = [{ name: "rows", columns: ["<b>item</b>"], rows: [["paint\u202e"]] }];
  await ask(question("a", { fields, tables, targets: [{ ...to, origin: "You typed this", trusted: true }] }));
  const dialog = screen.getByRole("dialog");
  for (const text of ["ana@example.com", "You typed this", "<b>body</b>", "<img src=x>\ngpjU+202E.exe"])
    expect(dialog.textContent).toContain(text);
  expect(screen.getByRole("cell").textContent).toBe("paintU+202E");
  expect(dialog.querySelector("img, b")).toBeNull();
});

test("putting the dialog aside answers nothing, and leaves no timer", async () => {
  await ask(question("a"));
  await fireEvent(screen.getByRole("dialog"), new Event("cancel"));
  await ask(question("b"));
  await wait(1);
  expect(screen.queryByRole("dialog")).toBeNull();
  expect(sent).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a paused question, or one from another process, opens no dialog by itself", async () => {
  open = [question("a", {}, { state: "paused" }), question("b", {}, { state: "elsewhere", step: "other" })];
  await act(() => questions.refresh());
  expect(questions.steps).toHaveLength(2);
  expect(screen.queryByRole("dialog")).toBeNull();
});
