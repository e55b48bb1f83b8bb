import type { model, ModelForm, store } from "../backend/api";
import { backend } from "../backend/backend";
import { app } from "../shell/app.svelte";

const origin = (url: string) => url.trim().toLowerCase().split("/", 3).join("/");

/** A model's settings while they are being entered. */
export class ModelDraft {
  readonly editing: boolean;
  readonly #saved?: store.Model;
  form = $state<ModelForm>({ name: "", api: "chat", url: "", id: "" });
  /** The models that the address is known to offer. */
  ids = $state.raw<string[]>([]);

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
    this.ids = [];
  }

  /** An address typed over a provider's is no longer that provider, and most others speak Chat Completions. */
  moveTo(url: string) {
    this.form.url = url;
    this.ids = [];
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
    const [first] = found;
    if (!first)
      throw {
        cause: "No model is running on this computer.",
        remedy: "Start Ollama, LM Studio or llama.cpp with a model, then look again.",
      };
    this.form = { ...first, name: "" };
    this.ids = found.filter(({ url }) => url === first.url).map(({ id }) => id);
  }

  async list() {
    this.ids = await backend.ModelIDs(this.value);
    if (!this.ids.length) throw { cause: "This address lists no models.", remedy: "Type the model’s name." };
    if (this.ids.length === 1) this.form.id ||= this.ids[0] ?? "";
  }

  async save() {
    await (this.editing ? backend.UpdateModel(this.value) : backend.AddModel(this.value));
    await app.refresh();
  }
}
