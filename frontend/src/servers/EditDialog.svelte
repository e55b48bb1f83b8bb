<script lang="ts">
  import { untrack } from "svelte";
  import type { store } from "../backend/api";
  import { backend } from "../backend/backend";
  import Confirm from "../ui/Confirm.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Select from "../ui/Select.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import TextField from "../ui/TextField.svelte";
  import Pairs, { pairsOf, recordOf } from "./Pairs.svelte";
  import SignInFields from "./SignInFields.svelte";
  import StoredSecret, { secretKeys } from "./StoredSecret.svelte";
  import { secondsOf, timeLimits } from "./timeLimits";

  interface Props {
    name: string;
    entry: store.Entry;
    onsaved?: () => void;
    onclose: () => void;
  }

  let { name, entry, onsaved, onclose }: Props = $props();
  const first = untrack(() => entry);
  const remote = !!first.url;
  const draft = $state({ transport: "", ...first, oauth: { ...first.oauth } });
  let pairs = $state(pairsOf(remote ? first.headers : first.env));
  let replaced = $state<Record<string, string>>({});
  // These stay text until they are saved. As numbers they would lose the point of "1." under the user's fingers.
  const times = $state(Object.fromEntries(timeLimits.map(({ key }) => [key, String(first[key] || "")])));

  const transports = [
    { value: "", label: "Find out" },
    { value: "http", label: "Streamable HTTP" },
    { value: "sse", label: "Server-sent events" },
  ];

  async function save() {
    for (const { key, label } of timeLimits) draft[key] = secondsOf(label, times[key]);
    const edited = { ...draft, [remote ? "headers" : "env"]: recordOf(pairs) };
    // The entry goes first, so that a new secret is never sent to the old address.
    await backend.UpdateServer(name, edited);
    for (const key of secretKeys(JSON.stringify(edited))) {
      const value = replaced[key];
      if (value) await backend.ReplaceSecret(name, key, value);
    }
    onsaved?.();
  }
</script>

{#snippet secretsIn(text?: string)}
  {#each secretKeys(text) as key (key)}
    <StoredSecret {key} bind:replaced />
  {/each}
{/snippet}

<Confirm title="Edit {name}" action="Save" size="medium" onconfirm={save} {onclose}>
  {#if remote}
    <TextField label="Address" mono required bind:value={draft.url} />
    {@render secretsIn(draft.url)}
    <Pairs label="Headers" noun="header" bind:pairs bind:replaced />
    <Disclosure label="Connection and sign-in">
      <Select label="Transport" options={transports} bind:value={draft.transport} />
      <SignInFields bind:oauth={draft.oauth} bind:replaced />
    </Disclosure>
  {:else}
    <TextField label="Program" mono required bind:value={draft.command} />
    <TextArea
      label="Arguments"
      hint="One on each line, without quotes."
      mono
      rows={3}
      value={first.args?.join("\n")}
      oninput={({ currentTarget }) => (draft.args = currentTarget.value.split("\n").filter(Boolean))}
    />
    {@render secretsIn(draft.args?.join("\n"))}
    <Pairs label="Environment variables" noun="variable" bind:pairs bind:replaced />
    <Disclosure label="Working folder and variables file">
      <TextField label="Working folder" mono bind:value={draft.dir} />
      <TextField label="File of variables (.env)" mono bind:value={draft.envFile} />
    </Disclosure>
  {/if}
  <Disclosure label="Time limits, in seconds">
    <div class="row">
      {#each timeLimits as { key, label, usual } (key)}
        <div class="grow">
          <TextField {label} inputmode="numeric" placeholder={String(usual)} bind:value={times[key]} />
        </div>
      {/each}
    </div>
  </Disclosure>
  <p class="muted small">
    If you change {remote ? "the address" : "what runs"}, the server waits until you have reviewed it again.
  </p>
</Confirm>
