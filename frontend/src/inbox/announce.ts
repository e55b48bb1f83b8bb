import type { InboxItem } from "../backend/api";
import { backend } from "../backend/backend";
import { chats } from "../chat/chats.svelte";
import { questions } from "../questions/questions.svelte";
import { app } from "../state/app.svelte";
import { toast } from "../ui/toast.svelte";

const foreign = ({ state }: InboxItem) => state !== "here";
const inSight = ({ conversation }: InboxItem) =>
  app.screen === "inbox" || (app.screen === "chat" && !!conversation && conversation === chats.current?.id);

/** Tells the user of questions that have come since a list, and takes in what other processes did with theirs. */
export function announce(before: InboxItem[]) {
  const known = new Set(before.map(({ step }) => step));
  const added = questions.open.filter(({ step }) => !known.has(step));
  const gone = before.filter(({ id }) => !questions.byId.has(id));
  const unseen = added.filter((each) => foreign(each) && !inSight(each));
  // A scheduled run sends its own notification as it ends.
  if (added.some((each) => !each.scheduled || !foreign(each)) && !document.hasFocus()) void backend.Notify();
  else if (unseen.some(({ failure }) => failure)) toast("A scheduled run failed. The Inbox says why.");
  else if (unseen.some(({ step }) => step !== questions.shown?.[0].step)) toast("A new question waits in the Inbox.");
  if (added.some(foreign) || gone.some(foreign)) void chats.catchUp();
}
