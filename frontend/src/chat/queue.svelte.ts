import type * as api from "../backend/api";
import { backend } from "../backend/backend";

/** A message that waits for a running turn's next step. */
export interface Queued {
  id: string;
  message: api.chat.Message;
}

let made = 0;

/** The messages that were sent during a turn, and that it has not taken yet. */
export class Queue {
  waiting = $state.raw<Queued[]>([]);

  /** Resolves once the turn has taken the message, or has ended without it. */
  async add(conversation: string, message: api.chat.Message): Promise<api.chat.QueueOutcome> {
    const queued = { id: `${Date.now()}-${++made}`, message };
    this.waiting = [...this.waiting, queued];
    try {
      return await backend.Queue(conversation, queued.id, message);
    } finally {
      this.waiting = this.waiting.filter((other) => other !== queued);
    }
  }

  withdraw({ id }: Queued) {
    return backend.Unqueue(id);
  }
}
