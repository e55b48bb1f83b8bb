import type { directory } from "../../backend/api";
import { backend } from "../../backend/backend";
import { Latest } from "../../ui/latest.svelte";

/** A search for a server. It outlasts a look at one of the results. */
export class Search {
  #words = $state("");
  readonly listed = new Latest<directory.Entry[]>();
  /** Set once the user has asked the registry about these very words. */
  registry = $state.raw<Latest<directory.Found>>();
  /** The whole list is on show, although there are no words. */
  browsing = $state(false);

  constructor() {
    this.words = "";
  }

  get words(): string {
    return this.#words;
  }

  set words(words: string) {
    this.#words = words;
    this.registry = undefined;
    this.browsing = false;
    void this.listed.take(backend.SearchDirectory(words));
  }

  get active(): boolean {
    return this.browsing || !!this.#words.trim();
  }

  askRegistry() {
    this.registry = new Latest();
    void this.registry.take(backend.SearchRegistry(this.#words));
  }
}

const launchers = "npx uvx bunx pnpx pnpm yarn npm pipx uv node python bun deno docker podman java dotnet go ssh env";

/** Whether text reads as a wish, such as "calendar", and not as a command. */
export const isWish = (text: string) =>
  /^[\p{L} ]+$/u.test(text.trim()) && !launchers.split(" ").includes(text.trim().split(" ")[0] ?? "");

/** Whether text can only be a command, an address or JSON. */
export const isPaste = (text: string) =>
  /^[{"]|:\/\/| --?\w/.test(text.trim()) || launchers.split(" ").some((name) => text.trim().startsWith(`${name} `));
