import { fireEvent, render, screen } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import type { API } from "../backend/api";
import { fakeBridge } from "../testing/bridge";
import { Chat } from "./chat.svelte";
import Composer from "./Composer.svelte";

const conversation = { id: "c", workspace: "w", title: "", updated: "" };

async function compose(text: string, methods?: Partial<API>) {
  const calls = await fakeBridge({ Conversations: async () => [conversation], ...methods });
  const chat = new Chat(conversation);
  render(Composer, { chat });
  const box = screen.getByRole<HTMLTextAreaElement>("textbox", { name: "Message" });
  await fireEvent.input(box, { target: { value: text } });
  return { calls, chat, box };
}

test("Enter sends and empties the box", async () => {
  const { calls, box } = await compose("Hello");
  await fireEvent.keyDown(box, { key: "Enter" });
  await vi.waitFor(() => expect(calls("Send")).toEqual([["c", { text: "Hello", attachments: [], reveals: [] }]]));
  expect(box.value).toBe("");
});

test.each([{ isComposing: true }, { keyCode: 229 }, { shiftKey: true }])(
  "Enter with %o does not send",
  async (more) => {
    const { chat, box } = await compose("にほん");
    await fireEvent.keyDown(box, { key: "Enter", ...more });
    expect([chat.running, box.value]).toEqual([false, "にほん"]);
  },
);

test("a message that Go refuses comes back with its attachments", async () => {
  const { chat, box } = await compose("Hello", { Send: () => Promise.reject({ cause: "The disk is full." }) });
  chat.attach({ name: "a.txt", path: "/a.txt" });
  await chat.send();
  expect(chat.problem?.cause).toBe("The disk is full.");
  await screen.findByRole("button", { name: "Remove a.txt" });
  expect(box.value).toBe("Hello");
});

test("a draft is stored without being sent", async () => {
  const { calls } = await compose("Half a thought");
  await vi.waitFor(
    () =>
      expect(calls("UpdateConversation").flat()).toContainEqual(expect.objectContaining({ draft: "Half a thought" })),
    20_000,
  );
  expect(calls("Send")).toEqual([]);
});
