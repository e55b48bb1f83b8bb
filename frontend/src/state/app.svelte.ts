import type { Draft, Overview, Part, Settings, store } from "../backend/api";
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

export const allParts: Part[] = ["overview", "conversations", "history"];

/** What Go last said about the profile, and where in the window the user is. */
class App {
  #overview = $state.raw<Overview>();
  #refreshing?: Promise<void>;
  /** What is still to be fetched: whole parts, and single conversations. */
  #stale: { parts: Part[]; conversations: string[] } = { parts: [], conversations: [] };

  conversations = $state.raw<store.Conversation[]>([]);
  /** The workspace's unsent first message, as it was stored. */
  draft: Draft = {};
  /** Why the profile could not be opened. */
  problem = $state.raw<Problem>();
  /** Each grows when Go reports a change of its part, so an effect that reads it runs again. */
  revisions = $state<Record<Part, number>>({ overview: 0, conversations: 0, history: 0 });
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

  /**
   * Asks Go again for some parts, and of the conversations only for the one that is named, if one is.
   * However many ask meanwhile, one more request follows the one under way.
   */
  refresh(parts = allParts, conversation = ""): Promise<void> {
    this.#stale.parts.push(...parts.filter((part) => part !== "conversations" || !conversation));
    if (conversation) this.#stale.conversations.push(conversation);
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
      while (this.#stale.parts.length + this.#stale.conversations.length) {
        const { parts, conversations } = this.#stale;
        this.#stale = { parts: [], conversations: [] };
        const arriving = this.#overview?.workspace.id !== scope.workspace;
        await this.#fetch(arriving ? allParts : parts, conversations, arriving);
      }
    } catch (error) {
      if (this.ready) toastProblem(error);
      else this.problem = problemOf(error);
    }
  }

  async #fetch(parts: Part[], changed: string[], arriving: boolean) {
    const asked = scope.workspace;
    const [overview, conversations, draft] = await Promise.all([
      parts.includes("overview") ? backend.Overview() : undefined,
      parts.includes("conversations") ? backend.Conversations() : this.#updated(changed),
      arriving ? backend.Draft() : undefined,
    ]);
    if (asked !== scope.workspace) return; // The user switched meanwhile, which asked for another round.
    if (overview) scope.workspace = overview.workspace.id;
    // A workspace that has gone gives way to another, of which everything is still to be fetched.
    if (asked && asked !== scope.workspace) return void this.#stale.parts.push(...allParts);
    this.#overview = overview ?? this.#overview;
    this.conversations = conversations ?? this.conversations;
    this.draft = draft ?? this.draft;
    for (const part of allParts)
      if (part === "conversations" ? conversations : parts.includes(part)) this.revisions[part]++;
  }

  /** Returns the list with some conversations fetched again. If one has gone, all of it is. */
  async #updated(changed: string[]): Promise<store.Conversation[] | undefined> {
    if (!changed.length) return undefined;
    const ids = changed.filter((id, at) => changed.indexOf(id) === at);
    const fresh = await Promise.all(ids.map((id) => backend.Conversation(id))).catch(() => undefined);
    if (!fresh) return backend.Conversations();
    const own = fresh.filter(({ workspace }) => workspace === scope.workspace);
    const others = this.conversations.filter(({ id }) => !ids.includes(id));
    return [...own, ...others].sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated));
  }
}

export const app = new App();
