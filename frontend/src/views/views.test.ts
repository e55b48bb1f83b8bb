import { fireEvent, render, screen } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import { fakeBridge } from "../testing/bridge";
import ToolView from "./ToolView.svelte";

test("an earlier view waits for a click, and gives way to text where frames are not held in", async () => {
  const calls = await fakeBridge({ CanShowFrames: async () => false });
  const onunsupported = vi.fn();
  const view = { uri: "ui://a", ended: "2020-01-01T00:00:00Z" };
  const call = { id: "1", server: "maps", tool: "show", status: "succeeded" as const, summary: "", view };
  const { container } = render(ToolView, { call, onmessage: vi.fn(), oncontext: vi.fn(), onunsupported });
  expect(calls("CanShowFrames")).toEqual([]);
  await fireEvent.click(screen.getByRole("button", { name: "Show view" }));
  await screen.findByText(/not shown on this system/);
  expect(onunsupported).toHaveBeenCalled();
  expect([calls("OpenView"), container.querySelector("iframe")]).toEqual([[], null]);
});
