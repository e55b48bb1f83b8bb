import type { model, ModelForm, store } from "../backend/api";
import { backend } from "../backend/backend";
import { app } from "../state/app.svelte";

const origin = (url: string) => url.trim().toLowerCase().split("/", 3).join("/");

/** A model's settings while they are being entered. */
export class ModelDraft {
  readonly editing: boolean;
  readonly #saved?: store.Model;
  form = $state<ModelForm>({ name: "", api: "chat", url: "", id: "" });
  /** The models that the address is known to offer. */
  listed = $state.raw<model.Listed[]>([]);
  /** A model that Ollama could download, since it has none. */
  starter = $state.raw<model.Starter>();
  /** The context size that came from the list, and not from the user. */
  #listedContext?: number;

  constructor(existing?: store.Model) {
    this.editing = !!existing;
    this.#saved = existing;
    if (existing) this.form = { ...existing };
  }

  /** The form as Go takes it. A model without a name of its own goes by its id. */
  get value(): ModelForm {
    const { name, url, id, key } = this.form;
    return { ...this.form, name: name.trim() || id.trim(), url: url.trim(), id: id.trim(), key: key?.trim() };
  }

  /** Starts over with a provider, so that a key typed for one never goes to another. */
  use(preset?: model.Preset) {
    this.form = {
      name: this.form.name,
      api: preset?.api ?? "chat",
      url: preset?.url ?? "",
      provider: preset?.id,
      id: "",
    };
    this.#forget();
  }

  #forget() {
    this.listed = [];
    this.starter = undefined;
  }

  /** Names the model, and takes its context size from the list. Another model's size does not stay. */
  choose(id: string) {
    const size = this.listed.find((each) => each.id === id)?.context;
    if (size || this.form.context === this.#listedContext) this.form.context = size;
    this.#listedContext = size;
    this.form.id = id;
  }

  /** An address typed over a provider's is no longer that provider, and most others speak Chat Completions. */
  moveTo(url: string) {
    this.form.url = url;
    this.#forget();
    if (this.#saved) {
      // A variable's key and the headers were meant for the old origin. Go drops a stored key likewise.
      const same = origin(url) === origin(this.#saved.url);
      this.form.keyEnv = same ? this.#saved.keyEnv : undefined;
      this.form.headers = same ? this.#saved.headers : undefined;
    }
    if (this.editing || !this.form.provider) return;
    this.form.provider = undefined;
    this.form.api = "chat";
  }

  async findLocal() {
    const found = await backend.FindLocalModels();
    const first = found.find(({ models }) => models.length) ?? found.find(({ starter }) => starter);
    if (!first)
      throw {
        cause: "No model is running on this computer.",
        remedy: "Start Ollama, LM Studio or llama.cpp with a model, then look again.",
      };
    this.use(first.preset);
    this.listed = first.models;
    this.starter = first.starter;
    this.choose(first.models[0]?.id ?? "");
  }

  /** Has Ollama download a model, and names it unless the form has moved on meanwhile. */
  async pull(starter: model.Starter) {
    await backend.PullModel({ ...this.value, id: starter.id });
    if (this.starter !== starter) return;
    this.starter = undefined;
    this.choose(starter.id);
  }

  async list() {
    this.listed = await backend.ListModels(this.value);
    if (!this.listed.length) throw { cause: "This address lists no models.", remedy: "Type the model’s name." };
    const only = this.listed.length === 1 ? this.listed[0]?.id : undefined;
    if (!this.form.id || !this.form.context) this.choose(this.form.id || (only ?? ""));
  }

  async save() {
    await (this.editing ? backend.UpdateModel(this.value) : backend.AddModel(this.value));
    await app.refresh();
  }
}
