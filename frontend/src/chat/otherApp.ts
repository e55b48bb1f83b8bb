import { app } from "../state/app.svelte";

/** Names the other app whose connection a conversation is. Such a conversation has calls, and takes no messages. */
export function appOf(conversation: string): string | undefined {
  return app.conversations.find(({ id }) => id === conversation)?.app;
}
