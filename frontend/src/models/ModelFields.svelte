<script lang="ts">
  import Radar from "@lucide/svelte/icons/radar";
  import type { model } from "../backend/api";
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Select from "../ui/Select.svelte";
  import { Task } from "../ui/task.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import TextField from "../ui/TextField.svelte";
  import { usesPlan } from "./chatgpt";
  import ChatGPTAccount from "./ChatGPTAccount.svelte";
  import type { ModelDraft } from "./draft.svelte";
  import PriceFields from "./PriceFields.svelte";
  import StarterOffer from "./StarterOffer.svelte";

  let { draft }: { draft: ModelDraft } = $props();
  const task = new Task();
  let doing = $state<"find" | "list" | "test">();
  let presets = $state.raw<model.Preset[]>([]);
  /** The settings that last passed the test. */
  let tested = $state("");

  const preset = $derived(
    presets.find(({ id }) => id === draft.form.provider) ?? presets.find(({ url }) => url === draft.form.url),
  );
  const plan = $derived(usesPlan(draft.form));
  /** Whether the provider was chosen by the button that also begins its sign-in. */
  let continuing = $state(false);
  const providers = $derived([
    ...presets.map(({ id, name }) => ({ value: id, label: name })),
    { value: "", label: "Another address" },
  ]);
  const ids = $derived(
    [...new Set([draft.form.id, ...draft.listed.map(({ id }) => id)])].map((id) => ({
      value: id,
      label: draft.listed.find((each) => each.id === id)?.name || id || "Choose…",
    })),
  );
  const apis = [
    { value: "chat", label: "OpenAI Chat Completions" },
    { value: "responses", label: "OpenAI Responses" },
    { value: "anthropic", label: "Anthropic Messages" },
  ];
  const headersHint = "One on each line, as Name: value. For a secret, name a variable, as in ${NAME}.";

  void backend.Presets().then((list) => {
    presets = list;
    if (!draft.form.url) draft.use(list[0]);
  });

  function run(what: typeof doing, work: () => Promise<void>) {
    doing = what;
    void task.run(work);
  }

  async function test() {
    const { value } = draft;
    tested = "";
    await backend.TestModel(value);
    tested = JSON.stringify(value);
  }

  function use(provider: string, signIn = false) {
    continuing = signIn;
    draft.use(presets.find(({ id }) => id === provider));
  }

  const busy = (what: typeof doing) => task.busy && doing === what;
  const reveal = (element: HTMLElement) => element.scrollIntoView({ block: "nearest" });
</script>

<div class="pair">
  <Select label="Provider" options={providers} bind:value={() => preset?.id ?? "", (id) => use(id)} />
  {#if !draft.editing && !plan}<div class="row wrap">
      <Button title="Use your Plus or Pro plan, with no key" onclick={() => use("chatgpt", true)}>
        Continue with ChatGPT
      </Button>
      <Button icon={Radar} busy={busy("find")} onclick={() => run("find", () => draft.findLocal())}>
        Find a local model
      </Button>
    </div>
  {/if}
</div>
{#if draft.starter}<StarterOffer {draft} starter={draft.starter} />{/if}
{#if plan}
  {#key draft.form}<ChatGPTAccount {draft} start={continuing} />{/key}
{:else}
  <TextField
    label="Address"
    placeholder="http://localhost:8080/v1"
    required
    bind:value={() => draft.form.url, (url = "") => draft.moveTo(url)}
  />
  <div class="stack tight">
    <TextField
      label="API key"
      type="password"
      required={preset?.needsKey && !draft.editing && !draft.form.keyEnv}
      placeholder={draft.editing
        ? "Leave empty to keep the saved key"
        : preset?.needsKey
          ? ""
          : "Only if it asks for one"}
      bind:value={draft.form.key}
    />
    {#if preset?.keyHelp}
      {const { keyHelp, keyUrl } = $derived(preset)}
      <p class="muted small">
        {keyHelp}
        {#if keyUrl}<button type="button" class="link" title={keyUrl} onclick={() => backend.OpenLink(keyUrl)}>
            Open {new URL(keyUrl).host}
          </button>{/if}
      </p>
    {/if}
  </div>
{/if}
<div class="pair">
  {#if draft.listed.length}
    <Select label="Model" options={ids} bind:value={() => draft.form.id, (id = "") => draft.choose(id)} />
    <Button onclick={() => (draft.listed = [])}>Type a name</Button>
  {:else}
    <TextField
      label="Model"
      placeholder="Type its name, or list them"
      required
      bind:value={() => draft.form.id, (id = "") => draft.choose(id)}
    />
    <Button busy={busy("list")} disabled={!draft.form.url} onclick={() => run("list", () => draft.list())}>
      List models
    </Button>
  {/if}
  <Button busy={busy("test")} disabled={!draft.form.url || !draft.form.id} onclick={() => run("test", test)}>
    Test connection
  </Button>
</div>
{#if task.problem}
  <div {@attach reveal}><ProblemNotice problem={task.problem} /></div>
{:else if tested === JSON.stringify(draft.value)}
  <div {@attach reveal}><Notice tone="ok" title="The model answered. The connection works." /></div>
{/if}
<Disclosure label="More options">
  <div class="grid">
    <TextField
      label="Name in Assent"
      placeholder={draft.form.id}
      disabled={draft.editing}
      bind:value={draft.form.name}
    />
    {#if !plan}<Select label="API" options={apis} bind:value={draft.form.api} />{/if}
    <TextField
      label="Context size"
      hint="In tokens. Empty for the default."
      inputmode="numeric"
      pattern="[0-9]*"
      bind:value={() => String(draft.form.context || ""), (text) => (draft.form.context = Number(text) || undefined)}
    />
    {#if !plan}<TextField
        label="Key from a variable"
        hint="Read at each start, in place of a saved key."
        bind:value={draft.form.keyEnv}
      />{/if}
  </div>
  <PriceFields bind:price={draft.form.price} />
  <div class="headers">
    <TextArea label="Extra headers" hint={headersHint} rows={2} mono bind:value={draft.form.headers} />
  </div>
</Disclosure>

<style>
  .pair {
    display: flex;
    flex-wrap: wrap;
    align-items: flex-end;
    gap: 8px;
  }
  .pair > :global(:first-child) {
    flex: 1 1 150px;
  }
  .headers {
    margin-top: 12px;
  }
  .grid {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(max(180px, 40%), 1fr));
    gap: 12px;
  }
</style>
