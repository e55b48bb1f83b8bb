import type * as api from "../backend/api";
import { backend } from "../backend/backend";
import { problemOf, type Problem } from "../backend/problem";
import { app } from "../state/app.svelte";
import { Queue } from "./queue.svelte";
import { Returned } from "./returned";
import { Transcript } from "./transcript.svelte";

const saveAfterMs = 300;

/** An open conversation: its transcript, its switches and what is being typed. It has no id until the first message. */
export class Chat {
  #draft = $state("");
  /** A turn that this page started has not ended. */
  #started = $state(false);
  #turn?: Promise<unknown>;
  #saving?: ReturnType<typeof setTimeout>;
  /** Counts the messages that were sent, which gives each its place if it comes back. */
  #sent = 0;
  readonly #returned = new Returned();

  readonly workspace = app.overview.workspace.id;
  readonly transcript = new Transcript();
  readonly queue = new Queue();
  id = $state("");
  /** A model's name, or empty for the default. */
  model = $state("");
  off = $state.raw<string[]>([]);
  attachments = $state.raw<api.chat.Attachment[]>([]);
  /** The masked values that the next message discloses. The values themselves never reach the page. */
  reveals = $state.raw<api.chat.Reveal[]>([]);
  /** Counts what was proposed, so that the composer can take the focus each time. */
  proposals = $state(0);
  /** Why the last thing that the user asked for did not start. */
  problem = $state.raw<Problem>();
  /** Why a new version failed, so that the earlier one is on show again, and how to try once more. */
  restored = $state.raw<{ problem?: Problem; edited: boolean; retry: () => unknown }>();

  constructor(conversation?: Partial<api.store.Conversation>) {
    this.id = conversation?.id ?? "";
    this.model = conversation?.model ?? "";
    this.off = conversation?.off ?? [];
    this.#draft = conversation?.draft ?? "";
  }

  get draft(): string {
    return this.#draft;
  }

  set draft(text: string) {
    this.#draft = text;
    this.#saveSoon();
  }

  #saveSoon() {
    this.#saving ??= setTimeout(() => this.save(), saveAfterMs);
  }

  /** Says that a turn is under way, also one that Go took up again after an answer. */
  get running(): boolean {
    return this.#started || (app.overview.running.includes(this.id) && !this.transcript.items.at(-1)?.end);
  }

  /** The model that answers here. There is none only where the profile has none. */
  get answerer(): api.store.Model | undefined {
    const { models } = app.overview;
    return models.find(({ name }) => name === this.model) ?? models[0];
  }

  /** The running turn's checklist, which stays in sight above the composer. */
  get pinned(): api.chat.Item | undefined {
    const { checklist, items } = this.transcript;
    return this.running && checklist?.turn === items.at(-1)?.turn ? checklist : undefined;
  }

  /** Says that there is nothing to send. */
  get empty(): boolean {
    return !this.#draft.trim() && !this.attachments.length && !this.reveals.length;
  }

  /** Says that it holds something that is not stored yet. */
  get busy(): boolean {
    return this.running || this.attachments.length + this.reveals.length > 0 || this.#saving !== undefined;
  }

  /** Adds text to the draft, for the user to look over and send. */
  propose(text: string) {
    this.draft = [this.#draft, text].filter(Boolean).join("\n");
    this.proposals++;
  }

  reveal(added: api.chat.Reveal) {
    this.reveals = [...this.reveals.filter(({ mask }) => mask !== added.mask), added];
    this.proposals++;
  }

  attach(...added: api.chat.Attachment[]) {
    const fresh = added.filter(({ path }) => !path || !this.attachments.some((known) => known.path === path));
    this.attachments = [...this.attachments, ...fresh];
  }

  detach(attachment: api.chat.Attachment) {
    this.attachments = this.attachments.filter((other) => other !== attachment);
    this.problem = undefined;
  }

  /** Stores at once what was typed and waits for a pause. */
  async flush() {
    if (this.#saving !== undefined) await this.save();
  }

  /** Stores the draft and the switches. */
  async save() {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    if (!this.id) return backend.SaveDraft(this.workspace, { text: this.#draft, model: this.model, off: this.off });
    const stored = app.conversations.find(({ id }) => id === this.id);
    if (!stored) return;
    // A queued message is stored nowhere else yet, so after quitting it is a draft again.
    const draft = [...this.queue.waiting.map(({ message }) => message.text), this.#draft].filter(Boolean).join("\n");
    const changed = { ...stored, model: this.model, off: this.off, draft };
    app.conversations = app.conversations.map((each) => (each === stored ? changed : each));
    await backend.UpdateConversation(changed);
  }

  /** Sends the draft, or queues it during a turn. Where Go does not take it, the draft and its attachments come back. */
  async send() {
    const { draft: text, attachments, reveals } = this;
    if (this.empty || (this.running && !this.id)) return;
    this.#draft = "";
    this.attachments = [];
    this.reveals = [];
    const message = { text, attachments, reveals };
    const order = ++this.#sent;
    if (await (this.running ? this.#queue(message) : this.#run(() => backend.Send(this.id, message)))) return;
    this.draft = this.#returned.putBack(this.#draft, order, text);
    this.attachments = [...attachments, ...this.attachments];
    this.reveals = [...reveals, ...this.reveals];
  }

  /** Sends a message in place of an earlier one. Resolves to whether Go took it. */
  resend(message: api.chat.Message): Promise<boolean> {
    return this.#run(async () => {
      const { restored, problem } = await backend.Send(this.id, message);
      if (restored) this.restored = { problem, edited: true, retry: () => this.#retryEdit(message.replaces ?? 0) };
    });
  }

  resume() {
    return this.#run(() => backend.Continue(this.id, {}));
  }

  regenerate() {
    return this.#run(async () => {
      const { restored, problem } = await backend.Regenerate(this.id);
      if (restored) this.restored = { problem, edited: false, retry: () => this.regenerate() };
    });
  }

  /** Goes on with another version, counted from 1, of a message of the user's. Resolves to whether that worked. */
  async showVersion(seq: number, version: number): Promise<boolean> {
    this.problem = this.restored = undefined;
    try {
      await backend.ShowVersion(this.id, seq, version);
      await this.transcript.reloadAround(this.id, seq);
    } catch (error) {
      this.problem = problemOf(error);
    }
    return !this.problem;
  }

  /** An edit that failed is kept as the last version of its message. */
  async #retryEdit(seq: number) {
    const versions = this.transcript.items.find((item) => item.seq === seq)?.versions;
    if (versions && (await this.showVersion(seq, versions))) await this.resume();
  }

  /** Resolves once the turn has ended. */
  async stop() {
    if (this.id) await backend.Stop(this.id);
    await Promise.allSettled([this.#turn]);
  }

  /** Resolves to whether Go took the message: with the turn's next step or, if that had finished, as a new turn. */
  async #queue(message: api.chat.Message): Promise<boolean> {
    try {
      const delivered = this.queue.add(this.id, message);
      this.#saveSoon();
      const delivery = await delivered;
      this.#saveSoon();
      if (delivery !== "late") return delivery === "taken";
      await Promise.allSettled([this.#turn]);
      // Of several late messages, the first begins the next turn and the others come back as the draft.
      return !this.#started && (await this.#run(() => backend.Send(this.id, message)));
    } catch (error) {
      this.problem = problemOf(error);
      return false;
    }
  }

  async #create() {
    const conversation = await backend.NewConversation();
    app.conversations = [conversation, ...app.conversations.filter(({ id }) => id !== conversation.id)];
    this.id = conversation.id;
    await backend.SaveDraft(this.workspace, {});
  }

  async #run(turn: () => Promise<unknown>): Promise<boolean> {
    this.#started = true;
    this.problem = this.restored = undefined;
    try {
      // The model that the page names is the one that answers, now and after the default changes.
      this.model = this.answerer?.name ?? this.model;
      if (!this.id) await this.#create();
      await this.save();
      if (this.transcript.partial) await this.transcript.load(this.id);
      await (this.#turn = turn());
      return true;
    } catch (error) {
      this.problem = problemOf(error);
      return false;
    } finally {
      this.#started = false;
      this.transcript.waiting = "";
    }
  }
}
