import type { Draft, Overview, Settings, store } from "../backend/api";
import { backend, scope } from "../backend/backend";
import { problemOf, type Problem } from "../backend/problem";
import { toastProblem } from "../ui/toast.svelte";

export type Screen =
  | "chat"
  | "inbox"
  | "schedules"
  | "servers"
  | "folders"
  | "skills"
  | "apps"
  | "rules"
  | "history"
  | "insights"
  | "settings";

/** What Go last said about the profile, and where in the window the user is. */
class App {
  #overview = $state.raw<Overview>();
  #refreshing?: Promise<void>;
  #stale = false;

  conversations = $state.raw<store.Conversation[]>([]);
  /** The workspace's unsent first message, as it was stored. */
  draft: Draft = {};
  /** Why the profile could not be opened. */
  problem = $state.raw<Problem>();
  /** Grows with each refresh. An effect that reads it reloads when Go reports a change. */
  revision = $state(0);
  screen = $state<Screen>("chat");
  /** What the screen should open on, such as a server's name. */
  subject = $state<string>();
  /** An address that waits for the user's word before it is opened. */
  link = $state<string>();
  /** The call whose result is on show, and the value to point out in it. */
  source = $state.raw<{ call: string; value?: string }>();
  /** The form for running a tool by hand is open. */
  runningByHand = $state(false);
  /** The form for a first model is open. */
  addingModel = $state(false);

  get ready(): boolean {
    return !!this.#overview;
  }

  /** Screens are mounted only once this is there. */
  get overview(): Overview {
    if (!this.#overview) throw new Error("The profile is not open yet.");
    return this.#overview;
  }

  go(screen: Screen, subject?: string) {
    this.screen = screen;
    this.subject = subject;
  }

  /** Asks Go again. However many ask meanwhile, one more request follows the one under way. */
  refresh(): Promise<void> {
    this.#stale = true;
    return (this.#refreshing ??= this.#load().finally(() => (this.#refreshing = undefined)));
  }

  async switchWorkspace(name: string) {
    scope.workspace = await backend.SwitchWorkspace(name);
    await this.refresh();
  }

  async saveSettings(change: Settings) {
    this.#overview = { ...this.overview, settings: { ...this.overview.settings, ...change } };
    await backend.SaveSettings(this.overview.settings);
  }

  async #load() {
    try {
      while (this.#stale) {
        this.#stale = false;
        const asked = scope.workspace;
        const [overview, conversations, draft] = await Promise.all([
          backend.Overview(),
          backend.Conversations(),
          backend.Draft(),
        ]);
        if (asked !== scope.workspace) continue; // The user switched meanwhile, which asked for another round.
        // A workspace that has gone gives way to another, whose conversations are still to be fetched.
        this.#stale ||= !!asked && asked !== overview.workspace.id;
        [this.#overview, this.conversations, scope.workspace] = [overview, conversations, overview.workspace.id];
        this.draft = draft;
        this.revision++;
      }
    } catch (error) {
      if (this.ready) toastProblem(error);
      else this.problem = problemOf(error);
    }
  }
}

export const app = new App();
