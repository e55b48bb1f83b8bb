import type { inbox, InboxItem } from "../backend/api";
import { classes, setting } from "../ui/classes";
import { count } from "../ui/format";
import type { Step } from "./questions.svelte";

/** How a call's risk is put. A change that undo covers is never called permanent, whatever else makes it ask. */
export function riskOf(approval: inbox.Approval) {
  if (approval.setting) return setting;
  if (!approval.undoable || approval.class !== "irreversible_write") return classes[approval.class];
  return { ...classes.reversible_write, meaning: "Changes files" };
}

/** All that a call should be looked at twice for. */
export function warningsOf({ approval }: inbox.Question): string[] {
  return approval ? [...approval.warnings, approval.why].filter(Boolean) : [];
}

const wishes = {
  approval: "waits for your approval",
  failure: "could not finish a scheduled run",
  form: "has a question for you",
  address: "wants you to open a page",
  sampling: "wants to ask your model something",
};

/** What a dialog asks, in one sentence. */
export function sentenceOf(step: Step): string {
  const [{ approval, server, kind }] = step;
  if (step.length > 1) return `${count(step.length, "call")} wait for your approval`;
  return approval?.sentence ?? `${server} ${wishes[kind]}`;
}

/** Who asked: a conversation, another app, or the user. */
export function askerOf({ conversation, title, app, connection }: InboxItem): string {
  if (connection && !conversation) return "Asked by the server";
  return app || (conversation ? title || "New conversation" : "Run by hand");
}

/** Stands for all that a dialog shows, so that a change to any of it can be noticed. */
export function contentOf(step: Step): string {
  return JSON.stringify(step.map(({ id, approval }) => [id, approval]));
}

/** The servers and tools that a dialog is about, each once. */
export function sourcesOf(step: Step): string {
  return [...new Set(step.map(({ server, tool }) => `${server} · ${tool}`))].join(", ");
}
