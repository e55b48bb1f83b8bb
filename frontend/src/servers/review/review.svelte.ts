import { SvelteMap } from "svelte/reactivity";
import type { catalog, Launch, store } from "../../backend/api";
import { backend } from "../../backend/backend";
import { Latest } from "../../ui/latest.svelte";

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
  readonly #picks = new SvelteMap<string, catalog.Pick>();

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
    this.#picks.clear();
    this.offer = new Latest();
    await this.offer.take(backend.ReviewTools(this.name, this.launch.value.reach));
  }

  /** What accepting would pin for a line. */
  choice(line: catalog.Line): catalog.Pick {
    const { kind, name, roles, visitOnly, inPage, fileWrite, off, repeatable } = line;
    return (
      this.#picks.get(keyOf(line)) ?? {
        kind,
        name,
        class: line.class,
        roles,
        visitOnly,
        inPage,
        fileWrite,
        off,
        repeatable,
      }
    );
  }

  pick(line: catalog.Line, change: Partial<catalog.Pick>) {
    this.#picks.set(keyOf(line), { ...this.choice(line), ...change });
  }

  async accept({ fingerprint }: catalog.Review) {
    await backend.AcceptReview(this.name, fingerprint, [...this.#picks.values()]);
  }
}
