import { onEvent } from "../backend/backend";
import { chats } from "../chat/chats.svelte";
import { announce } from "../inbox/announce";
import { questions } from "../questions/questions.svelte";
import { onLeaving } from "../ui/leaving";
import { toast, toastProblem } from "../ui/toast.svelte";
import { app } from "../state/app.svelte";
import { wasFrozen } from "../state/frozen";
import { places } from "./places";

const frozen = {
  cause: "The window stopped responding, probably because of a view or a diagram, so Assent loaded it again.",
  remedy: "Your conversations are kept.",
};

function command(name?: string) {
  const place = places.find(({ screen }) => screen === name);
  // A click on a notification asks for the Inbox, though the question may be on show already.
  if (name === "inbox" && questions.shown) return;
  if (place) app.go(place.screen);
  else if (name === "new-chat") chats.open();
}

/** Ties the page's state to Go's events and to the window, for the life of the page. */
export function connect() {
  onEvent("changed", ({ parts, conversation }) => app.refresh(parts, conversation));
  onEvent("update", ({ conversation = "", update }) => update && chats.apply(conversation, update));
  onEvent("question", ({ question }) => question && questions.asked(question));
  onEvent("inbox", () => questions.refresh());
  onEvent("notice", ({ text = "" }) => toast(text));
  onEvent("menu", ({ text }) => command(text));

  // Left alone, the webview would navigate to a dropped file or address.
  window.runtime.OnFileDrop(() => {}, false);
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
  addEventListener("focus", () => chats.catchUp());
  onLeaving(() => chats.current?.flush());
  // A failure that no view caught still reaches the user.
  addEventListener("unhandledrejection", ({ reason }) => toastProblem(reason));

  void start();
}

async function start() {
  await app.refresh();
  if (!app.ready) return;
  if (wasFrozen) toastProblem(frozen);
  // What already waits at launch shows in the badge, and is not news.
  await questions.refresh();
  questions.onchange = announce;
}
