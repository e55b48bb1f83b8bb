import type { inbox } from "../backend/api";
import { backend } from "../backend/backend";

/** The questions that wait for the user, oldest first. */
class Questions {
  #events = 0;
  #front = $state<string>();

  waiting = $state.raw<inbox.Question[]>([]);
  /** The user has put the dialog aside to look at something else. The questions go on waiting. */
  aside = $state(false);

  /** The question on show. */
  current = $derived(this.waiting.find(({ id }) => id === this.#front) ?? this.waiting[0]);

  add(question: inbox.Question) {
    this.#events++;
    if (!this.waiting.some(({ id }) => id === question.id)) this.waiting = [...this.waiting, question];
    this.aside = false;
  }

  settle(id: string) {
    this.#events++;
    this.waiting = this.waiting.filter((question) => question.id !== id);
  }

  async answer(answer: inbox.Answer) {
    await backend.Answer([answer]);
    this.settle(answer.id);
  }

  show(id?: string) {
    this.#front = id;
    this.aside = false;
  }

  /** Call before asking Go for the whole list. The returned function adopts it, unless an event overtook it. */
  expectList(): (list: inbox.Question[]) => void {
    const events = this.#events;
    return (list) => {
      if (events !== this.#events) return;
      // Known questions keep their place and identity, so that an open dialog does not change under the user.
      const kept = this.waiting.filter(({ id }) => list.some((listed) => listed.id === id));
      this.waiting = [...kept, ...list.filter(({ id }) => !kept.some((known) => known.id === id))];
    };
  }
}

export const questions = new Questions();
