<!-- @component Edits names and their values, such as variables or headers. -->
<script lang="ts" module>
  import StoredSecret, { onlyKey, secretKeys } from "./StoredSecret.svelte";

  /** A name and its value. `stored` is the key of the secret that is all of the value. */
  export interface Pair {
    name: string;
    value: string;
    stored?: string;
  }

  export function pairsOf(record: Record<string, string> = {}): Pair[] {
    return Object.entries(record).map(([name, value]) => ({ name, value, stored: onlyKey(value) }));
  }

  export function recordOf(pairs: Pair[]): Record<string, string> {
    const named = pairs.filter(({ name }) => name.trim());
    return Object.fromEntries(named.map(({ name, value }) => [name.trim(), value]));
  }
</script>

<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import Button from "../ui/Button.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import TextField from "../ui/TextField.svelte";

  interface Props {
    label: string;
    noun: string;
    pairs: Pair[];
    replaced: Record<string, string>;
  }

  let { label, noun, pairs = $bindable(), replaced = $bindable() }: Props = $props();
</script>

<fieldset class="stack tight">
  <legend>{label}</legend>
  {#each pairs as pair, index (pair)}
    <div class="pair">
      <TextField label="Name of {noun} {index + 1}" hideLabel mono placeholder="Name" bind:value={pair.name} />
      {#if pair.stored}
        <StoredSecret label="Value of {noun} {index + 1}" hideLabel key={pair.stored} bind:replaced />
      {:else}
        <TextField label="Value of {noun} {index + 1}" hideLabel mono placeholder="Value" bind:value={pair.value} />
      {/if}
      <IconButton label="Remove {noun} {index + 1}" icon={X} onclick={() => pairs.splice(index, 1)} />
      {#each pair.stored ? [] : secretKeys(pair.value) as key (key)}
        <span class="within muted small" aria-hidden="true">Its secret {key}</span>
        <StoredSecret {key} hideLabel bind:replaced />
      {/each}
    </div>
  {/each}
  <div><Button small icon={Plus} onclick={() => pairs.push({ name: "", value: "" })}>Add a {noun}</Button></div>
</fieldset>

<style>
  legend {
    padding: 0 0 5px;
    font-weight: 500;
  }
  .pair {
    display: grid;
    grid-template-columns: 2fr 3fr auto;
    gap: 6px;
    align-items: center;
  }
  .within {
    grid-column: 1;
    text-align: end;
    overflow-wrap: anywhere;
  }
</style>
