<script lang="ts" module>
  import type { Imported } from "../../backend/api";

  /** A candidate, while the user settles it. */
  export type Draft = Required<Imported> & { wanted: boolean };
</script>

<script lang="ts">
  import Checkbox from "../../ui/Checkbox.svelte";
  import Facts from "../../ui/Facts.svelte";
  import Switch from "../../ui/Switch.svelte";
  import TextBlock from "../../ui/TextBlock.svelte";
  import TextField from "../../ui/TextField.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import { commandOf } from "../states";
  import Input from "./Input.svelte";

  let { draft = $bindable(), optional }: { draft: Draft; optional: boolean } = $props();
  const { name, entry, native, off, listed, notes = [], inputs = [] } = $derived(draft.candidate);
  const chosen = $derived((draft.useNative && native) || entry);
  const namesOf = (values = {}) => Object.keys(values).join(", ");
</script>

<div class={["stack", { card: optional }]} role="group" aria-label={name}>
  {#if optional}<Checkbox bind:checked={draft.wanted}><strong><Verbatim text={name} /></strong></Checkbox>{/if}
  {#if draft.wanted}
    <!-- A directory's command still has gaps for the answers. Review shows it whole. -->
    {#if !listed}
      <TextBlock label={chosen.url ? "Address" : "Command"} text={commandOf(chosen)} />
      <Facts facts={{ Variables: namesOf(chosen.env), Headers: namesOf(chosen.headers) }} />
    {/if}
    {#if notes.length || off}
      <div class="muted small">
        {#each notes as note, index (index)}<p><Verbatim text={note} /></p>{/each}
        {#if off}<p>It was switched off there, and is added switched off.</p>{/if}
      </div>
    {/if}
    {#if native}
      <Switch
        label="Connect directly"
        hint="No program then has to run on this computer."
        bind:checked={draft.useNative}
      />
    {/if}
    <TextField label="Name" required bind:value={draft.candidate.name} />
    {#each inputs as input (input.key)}<Input {input} bind:value={draft.answers[input.key]} />{/each}
  {/if}
</div>

<style>
  .card {
    gap: 10px;
  }
</style>
