import Hourglass from "@lucide/svelte/icons/hourglass";
import Layers from "@lucide/svelte/icons/layers";
import type { InboxItem, result } from "../backend/api";
import { questions } from "../questions/questions.svelte";
import { statuses } from "../ui/statuses";

/** How a call's standing is put: its status, or something more exact. */
export const standings = {
  ...statuses,
  queued: { word: "Queued", icon: Hourglass, tone: "neutral" },
  staged: { word: "Prepared", icon: Layers, tone: "neutral" },
} as const;

export type Standing = keyof typeof standings;

/** The open question about a call. A paused one has outlived its call, but to the user the call still waits. */
export function questionOf({ id }: result.Card): InboxItem | undefined {
  const question = questions.byId.get(id);
  // A paused review can grow beyond what its card says, so it has a notice of its own instead.
  return question?.state === "paused" && question.approval?.changes ? undefined : question;
}

export function standingOf(call: result.Card): Standing {
  if (questionOf(call)) return "asking";
  if (call.status === "running" && call.queued) return "queued";
  return call.status === "succeeded" && call.staged ? "staged" : call.status;
}
