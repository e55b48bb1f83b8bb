import { SvelteMap } from "svelte/reactivity";
import type { inbox, InboxItem } from "../backend/api";
import { groupBy } from "../ui/group";
import { Task } from "../ui/task.svelte";
import { questions, type Step } from "./questions.svelte";

/** How many allow rules a list offers. Each of its calls may bring narrow ones of its own. */
const mostRules = 10;

const allowOffers = ({ approval }: InboxItem) => approval?.offers.filter(({ block }) => !block) ?? [];

/** What the user has chosen so far in the dialog for a step's calls. */
export class Decision {
  #step: () => Step;
  /** The ticks that the user has set or cleared, by question. */
  #ticks = new SvelteMap<string, boolean>();

  readonly task = new Task();
  /** The label of the allow rule to make. */
  rule = $state<string>();
  /** It is undefined until the user asks for the field. */
  note = $state<string>();

  /** The labels of the allow rules on offer. Those that fit the most calls come first, and among them the narrowest. */
  rules = $derived.by(() => {
    const offers = (this.step.length > 1 ? this.ticked : this.step).flatMap(allowOffers);
    const byLabel = [...groupBy(offers, ({ label }) => label)].sort(([, a], [, b]) => b.length - a.length);
    return byLabel.slice(0, mostRules).map(([label]) => label);
  });

  constructor(step: () => Step) {
    this.#step = step;
  }

  get step(): Step {
    return this.#step();
  }

  get ticked(): InboxItem[] {
    return this.step.filter((question) => this.isTicked(question));
  }

  isTicked({ id, approval }: InboxItem): boolean {
    return this.#ticks.get(id) ?? !!approval?.ticked;
  }

  tick(calls: InboxItem[], ticked: boolean) {
    for (const { id } of calls) this.#ticks.set(id, ticked);
  }

  /** Approves some of the step's calls and denies the rest. The rule and the note each go with one answer only. */
  send(approved: InboxItem[]) {
    const rule = this.rules.find((label) => label === this.rule);
    const offerOf = (question: InboxItem) => allowOffers(question).find(({ label }) => label === rule)?.id;
    const withRule = approved.find(offerOf);
    const withNote = this.step.find((question) => !approved.includes(question));
    const answers = this.step.map((question): inbox.Answer => ({
      id: question.id,
      answer: approved.includes(question) ? "approve" : "deny",
      offer: question === withRule ? offerOf(question) : undefined,
      note: question === withNote ? this.note : undefined,
    }));
    return this.task.run(() => questions.answer(answers));
  }

  /** Denies one call at once, with a block rule. The step's other calls that the rule covers then need no answer. */
  block({ id }: InboxItem, offer: string) {
    return this.task.run(() => questions.answer([{ id, answer: "deny", offer, note: this.note }]));
  }
}
