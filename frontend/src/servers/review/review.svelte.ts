import { SvelteMap } from "svelte/reactivity";
import type { catalog, Launch, store } from "../../backend/api";
import { backend } from "../../backend/backend";
import { Latest } from "../../ui/latest.svelte";
import { Task } from "../../ui/task.svelte";
import { usable } from "./groups";

/** The parts of a server's reach that the user wants otherwise. */
export type Change = store.Reach;

export const keyOf = ({ kind, name }: catalog.Line) => `${kind}/${name}`;

/** One review of one server: first what will run and what it can reach, then what it offers. */
export class Review {
  readonly name: string;
  readonly launch = new Latest<Launch>();
  /** Set once the user has agreed to start the server. */
  offer = $state.raw<Latest<catalog.Review>>();
  /** The controls for what it can reach are on show. */
  choosingReach = $state(false);
  /** The request for a second opinion. */
  asking = $state.raw(new Task());
  /** What the user changed about each line, with the definition that they saw. It outlasts a restart of the server. */
  readonly #picks = new SvelteMap<string, { raw?: string; change: Partial<catalog.Pick> }>();

  constructor(name: string) {
    this.name = name;
  }

  /** Goes straight to the tools only where the user has agreed to this launch, and wants no change to it. */
  async begin(change?: Change) {
    this.choosingReach = !!change;
    await this.launch.take(backend.ReviewLaunch(this.name, null));
    if (change) await this.change(change);
    else if (this.launch.value?.agreed && this.startable) await this.start();
  }

  /** Shows the launch with another reach. Nothing starts. */
  async change(change: Change) {
    this.offer = undefined;
    await this.launch.take(backend.ReviewLaunch(this.name, { ...this.launch.value?.reach, ...change }));
  }

  /** False while what is on show might not be what would start. */
  get startable(): boolean {
    const { value, busy, problem } = this.launch;
    return !!value && !value.problem && !busy && !problem;
  }

  async start() {
    if (!this.launch.value || !this.startable) return;
    this.offer = new Latest();
    await this.offer.take(backend.ReviewTools(this.name, this.launch.value.reach));
  }

  async askModel({ fingerprint }: catalog.Review) {
    const { asking, offer } = this;
    const answered = await asking.run(() => backend.SecondOpinion(this.name, fingerprint));
    if (answered && offer) offer.value = answered;
  }

  stopAsking() {
    if (this.asking.busy) void backend.StopSecondOpinion(this.name);
    // The stopped request fails, which is no problem to show.
    this.asking = new Task();
  }

  #changeTo(line: catalog.Line): Partial<catalog.Pick> | undefined {
    const pick = this.#picks.get(keyOf(line));
    return pick?.raw === line.raw ? pick?.change : undefined;
  }

  /** What accepting would pin for a line. */
  choice(line: catalog.Line): catalog.Pick {
    const { kind, name, roles, visitOnly, inPage, fileWrite, off, repeatable } = line;
    const shown = { kind, name, class: line.class, roles, visitOnly, inPage, fileWrite, off, repeatable };
    return { ...shown, ...this.#changeTo(line) };
  }

  pick(line: catalog.Line, change: Partial<catalog.Pick>) {
    // A mark is a choice about the class that was on show, which a second opinion must not change under it.
    const marked = (change.visitOnly || change.inPage || change.fileWrite) && { class: this.choice(line).class };
    this.#picks.set(keyOf(line), { raw: line.raw, change: { ...this.#changeTo(line), ...marked, ...change } });
  }

  async accept({ fingerprint, tools, others }: catalog.Review) {
    const changed = [...tools, ...others].filter((line) => usable(line) && this.#changeTo(line));
    const picks = changed.map((line) => this.choice(line));
    await backend.AcceptReview(this.name, fingerprint, picks);
  }
}
