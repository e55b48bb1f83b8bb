import type * as api from "../backend/api";
import { backend } from "../backend/backend";
import { problemOf } from "../backend/problem";
import { app } from "../state/app.svelte";
import { Chat } from "./chat.svelte";

/** The conversation on show, and those that must be kept while they are out of sight. */
class Chats {
  /** Streamed text and attachments are stored nowhere else yet. */
  #kept: Chat[] = [];

  current = $state.raw<Chat>();

  /** Each workspace's conversation that has no first message yet. It holds what was typed, attached and chosen for it. */
  #unsent: Record<string, Chat> = {};

  /** Starts afresh on arriving in a workspace, unless one of its conversations was opened on the way. */
  arrive() {
    if (this.current?.workspace !== app.overview.workspace.id) this.begin();
  }

  /** Shows the workspace's new conversation. */
  begin() {
    const { id } = app.overview.workspace;
    const known = this.#unsent[id];
    const { text: draft, model, off } = app.draft;
    this.#show((this.#unsent[id] = !known ? new Chat({ draft, model, off }) : known.id ? new Chat() : known));
  }

  /** Opens a conversation at its end or at a message. With no id it opens a new one. */
  open(id = "", seq = 0) {
    app.go("chat");
    if (!id) return this.begin();
    const kept = this.#kept.find((chat) => chat.id === id);
    const chat = kept ?? new Chat(app.conversations.find((conversation) => conversation.id === id) ?? { id });
    this.#show(chat);
    if (kept?.running) chat.transcript.sought = seq;
    else chat.transcript.load(id, seq).catch((error) => (chat.problem = problemOf(error)));
  }

  /** Takes in what the command line may have done to the profile, and to the conversation on show. */
  async catchUp() {
    const chat = this.current;
    const id = chat?.id;
    await app.refresh();
    if (!id || chat !== this.current || chat.running) return;
    if (app.conversations.some((stored) => stored.id === id)) await chat.transcript.catchUp(id);
    else this.begin();
  }

  apply(conversation: string, update: api.chat.Update) {
    const transcript = this.#kept.find(({ id }) => id === conversation)?.transcript;
    if (update.kind === "reload") void transcript?.reloadAround(conversation, update.seq ?? 0);
    else transcript?.apply(update);
  }

  async remove(id: string) {
    await this.#kept.find((chat) => chat.id === id)?.stop();
    await backend.DeleteConversation(id);
    if (this.current?.id === id) this.begin();
    await app.refresh();
  }

  #show(chat: Chat) {
    this.#kept = [chat, ...this.#kept.filter((other) => other !== chat && other.busy)];
    this.current = chat;
  }
}

export const chats = new Chats();

/** A conversation's title, also before it has one. */
export function titleOf(id: string): string {
  return app.conversations.find((conversation) => conversation.id === id)?.title || "New conversation";
}
