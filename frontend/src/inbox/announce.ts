import type { InboxItem } from "../backend/api";
import { backend } from "../backend/backend";
import { chats } from "../chat/chats.svelte";
import { questions } from "../questions/questions.svelte";
import { app } from "../shell/app.svelte";
import { toast } from "../ui/toast.svelte";

const foreign = ({ state }: InboxItem) => state !== "here";

/** Tells the user of questions that have come since a list, and takes in what other processes did with theirs. */
export function announce(before: InboxItem[]) {
  const added = questions.open.filter(({ step }) => !before.some((known) => known.step === step));
  const gone = before.filter(({ id }) => !questions.open.some((open) => open.id === id));
  if (added.length && !document.hasFocus()) void backend.Notify();
  else if (added.some(foreign) && app.screen !== "inbox") toast("A new question waits in the Inbox.");
  if (added.some(foreign) || gone.some(foreign)) void chats.catchUp();
}
