import type { Rule, RuleForm, Schedule, ScheduleForm, schedule, store } from "../backend/api";

/** A rule in the form: one that the schedule has, or one that saving will make. */
export interface FormRule {
  rule: Rule;
  add?: RuleForm;
}

/** A schedule while it is being written. */
export class Form {
  name = $state("");
  prompt = $state("");
  when = $state<schedule.Choice>({ repeat: "weekly", hour: 9, minute: 0, days: [1], day: 1, cron: "" });
  model = $state("");
  limited = $state(false);
  tools = $state<string[]>([]);
  budget = $state<store.Budget>({});
  rules = $state<FormRule[]>([]);
  readonly id?: string;
  #had: Rule[];

  constructor(from: Partial<Schedule> | ScheduleForm = {}) {
    this.id = from.id;
    this.name = from.name ?? "";
    this.prompt = from.prompt ?? "";
    if (from.when?.repeat) this.when = { ...from.when, days: [...from.when.days] };
    this.model = from.model ?? "";
    this.limited = !!from.limited;
    this.tools = [...(from.tools ?? [])];
    this.budget = { ...from.budget };
    this.#had = "rules" in from ? (from.rules ?? []) : [];
    this.rules = this.#had.map((rule) => ({ rule }));
  }

  get complete(): boolean {
    return !!this.name.trim() && !!this.prompt.trim();
  }

  /** What Go is asked to save. */
  get value(): ScheduleForm {
    const { id, prompt, when, model, limited, tools, budget, rules } = this;
    return {
      ...{ id, name: this.name.trim(), prompt, when, model, limited, tools, budget },
      addRules: rules.flatMap(({ add }) => add ?? []),
      revoke: this.#had.map(({ id }) => id).filter((id) => !rules.some(({ rule }) => rule.id === id)),
    };
  }
}

/** Each workspace's new schedule, which closing its dialog does not lose. */
export const unsaved: Record<string, Form | undefined> = {};
