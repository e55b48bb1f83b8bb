import type { inbox, InboxItem } from "../backend/api";
import { backend } from "../backend/backend";
import { groupBy } from "../ui/group";
import { toastProblem } from "../ui/toast.svelte";

/** The questions that share a dialog, in the order of their calls. */
export type Step = [InboxItem, ...InboxItem[]];

/** The open questions of the whole profile, and the step whose dialog is on show. */
class Questions {
  #refreshing?: Promise<void>;
  #stale = false;
  /** The steps that may open by themselves: a call in this process asked them, and the user has not put them aside. */
  #due: string[] = [];
  #aside: string[] = [];
  #onShow = $state<string>();

  /** Oldest first. */
  open = $state.raw<InboxItem[]>([]);
  byId: ReadonlyMap<string, InboxItem> = $derived(new Map(this.open.map((question) => [question.id, question])));
  steps: Step[] = $derived([...groupBy(this.open, ({ step }) => step).values()]);
  shown = $derived(this.steps.find(([{ step }]) => step === this.#onShow));
  /** Is told of each new list, with the one before it. */
  onchange?: (before: InboxItem[]) => void;

  /** Returns the question that a conversation waits for: one that holds its turn up, or else its review, or else a view's. */
  of(conversation: string): InboxItem | undefined {
    const all = this.open.filter((question) => question.conversation === conversation);
    const own = all.every(({ view }) => view) ? all : all.filter(({ view }) => !view);
    return own.find(({ state }) => state === "here") ?? own.find(({ approval }) => !approval?.changes) ?? own[0];
  }

  /** Asks Go again. A list that a later change has overtaken is never adopted, so a settled question cannot come back. */
  refresh(): Promise<void> {
    this.#stale = true;
    return (this.#refreshing ??= this.#load().finally(() => (this.#refreshing = undefined)));
  }

  /** Notes that a call in this process waits for a question. Its dialog opens as soon as no other is on show. */
  asked({ step }: inbox.Question): Promise<void> {
    if (!this.#due.includes(step) && !this.#aside.includes(step)) this.#due.push(step);
    return this.refresh();
  }

  /** Opens a question's dialog. Paused questions are judged anew first, which may withdraw them. */
  async show({ step }: inbox.Question) {
    const paused = this.open.filter((each) => each.step === step && each.state === "paused");
    for (const { id } of paused) await backend.OpenQuestion(id).catch(toastProblem);
    if (paused.length) await this.refresh();
    this.#aside = this.#aside.filter((other) => other !== step);
    if (!this.shown) this.#onShow = step;
  }

  /** Closes the dialog without an answer. Nothing that waits now opens by itself again. */
  putAside() {
    this.#aside = this.steps.map(([{ step }]) => step);
    this.#due = [];
    this.#onShow = undefined;
  }

  /** Settles all of the questions, or none. Go refuses an answer to a question that has changed since it was shown. */
  async answer(answers: inbox.Answer[]) {
    await backend.Answer(answers.map((answer) => ({ ...answer, version: this.byId.get(answer.id)?.version })));
    this.#adopt(this.open.filter(({ id }) => !answers.some((answer) => answer.id === id)));
    void this.refresh();
  }

  async #load() {
    try {
      while (this.#stale) {
        this.#stale = false;
        const list = await backend.Inbox();
        if (this.#stale) continue;
        this.#due = this.#due.filter((step) => list.some((each) => each.step === step && each.state === "here"));
        // Another app's user is looking elsewhere, so a question that it waits for opens by itself too.
        for (const { app, state, step } of list) {
          if (app && state === "elsewhere" && !this.#aside.includes(step)) this.#due.push(step);
        }
        this.#adopt(list);
      }
    } catch (error) {
      toastProblem(error);
    }
  }

  #adopt(list: InboxItem[]) {
    const before = this.open;
    this.open = list;
    if (!this.shown) this.#onShow = list.find(({ step }) => this.#due.includes(step))?.step;
    this.onchange?.(before);
  }
}

export const questions = new Questions();
