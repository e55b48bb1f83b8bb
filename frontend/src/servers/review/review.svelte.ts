import { SvelteMap } from "svelte/reactivity";
import type { catalog, Launch, store } from "../../backend/api";
import { backend } from "../../backend/backend";
import { Latest } from "../../ui/latest.svelte";
import { Task } from "../../ui/task.svelte";
import { usable } from "./groups";

/** The parts of a server's reach that the user wants otherwise. */
export type Change = store.Reach;

export const keyOf = ({ kind, name }: catalog.Line) => `${kind}/${name}`;

/** The items of `chosen` less those that are no longer suggested, and those that newly are. */
function follow<T>(key: (item: T) => string, chosen: T[] = [], before: T[] = [], now: T[] = []): T[] {
  const within = (list: T[]) => (item: T) => list.some((other) => key(other) === key(item));
  const kept = chosen.filter((item) => within(now)(item) || !within(before)(item));
  return [...kept, ...now.filter((item) => !within(before)(item) && !within(kept)(item))];
}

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
  /** The reach that Assent suggested for the command as it stands. */
  #suggested: store.Reach = {};
  #stopping?: Promise<void>;

  constructor(name: string) {
    this.name = name;
  }

  /** Goes straight to the tools only where the user has agreed to this launch, and wants no change to it. */
  async begin(change?: Change) {
    this.choosingReach = !!change;
    await this.launch.take(backend.ReviewLaunch(this.name, null));
    this.#suggested = this.launch.value?.reach ?? {};
    if (change) await this.change(change);
    else if (this.launch.value?.agreed && this.startable) await this.start();
  }

  /** Shows the launch with another reach. Nothing starts. */
  async change(change: Change) {
    this.stop();
    this.offer = undefined;
    await this.launch.take(backend.ReviewLaunch(this.name, { ...this.launch.value?.reach, ...change }));
  }

  /** Looks at the command again. The folders and sites that it names follow it, and the user's own choices stay. */
  async recheck() {
    this.stop();
    this.offer = undefined;
    const [chosen, before] = [this.launch.value?.reach ?? {}, this.#suggested];
    await this.launch.take(
      backend.ReviewLaunch(this.name, null).then(({ reach: now }) => {
        this.#suggested = now;
        return backend.ReviewLaunch(this.name, {
          ...chosen,
          roots: follow(String, chosen.roots, before.roots, now.roots),
          extra: follow(({ path }) => path, chosen.extra, before.extra, now.extra),
          sites: follow(String, chosen.sites, before.sites, now.sites),
        });
      }),
    );
  }

  /** Ends a server that has not listed its tools yet. */
  stop() {
    if (this.offer?.busy) this.#stopping = backend.StopReview(this.name);
  }

  /** False while what is on show might not be what would start. */
  get startable(): boolean {
    const { value, busy, problem } = this.launch;
    return !!value && !value.problem && !busy && !problem;
  }

  async start() {
    if (!this.launch.value || !this.startable) return;
    const { reach } = this.launch.value;
    const list = () => backend.ReviewTools(this.name, reach);
    this.offer = new Latest();
    // A stop that is still on its way must not end this start.
    await this.offer.take(this.#stopping?.then(list) ?? list());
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
