import { backend, onEvent } from "../backend/backend";
import { chats } from "../chat/chats.svelte";
import { questions } from "../questions/questions.svelte";
import { toast, toastProblem } from "../ui/toast.svelte";
import { app } from "./app.svelte";
import { places } from "./places";

function command(name?: string) {
  const place = places.find(({ screen }) => screen === name);
  if (place) app.go(place.screen);
  else if (name === "new-chat") chats.open();
}

/** Ties the page's state to Go's events and to the window, for the life of the page. */
export function connect() {
  onEvent("changed", () => app.refresh());
  onEvent("update", ({ conversation = "", update }) => update && chats.apply(conversation, update));
  onEvent("question", ({ question }) => question && questions.add(question));
  onEvent("settled", ({ text = "" }) => questions.settle(text));
  onEvent("notice", ({ text = "" }) => toast(text));
  onEvent("menu", ({ text }) => command(text));

  // Left alone, the webview would navigate to a dropped file or address.
  window.runtime.OnFileDrop(() => {}, false);
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
  addEventListener("blur", () => backend.SetFocused(false));
  addEventListener("focus", () => {
    void backend.SetFocused(true);
    void chats.catchUp();
  });
  // A failure that no view caught still reaches the user.
  addEventListener("unhandledrejection", ({ reason }) => toastProblem(reason));

  void app.refresh();
}
