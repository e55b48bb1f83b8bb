<!-- @component Edits names and their values, such as variables or headers. -->
<script lang="ts" module>
  /** A name and its value. `stored` refers to a secret, and holds until a new value is typed. */
  export interface Pair {
    name: string;
    value: string;
    stored?: string;
  }

  export function pairsOf(record: Record<string, string> = {}): Pair[] {
    return Object.entries(record).map(([name, value]) =>
      value.includes("${secret:") ? { name, value: "", stored: value } : { name, value },
    );
  }

  export function recordOf(pairs: Pair[]): Record<string, string> {
    const named = pairs.filter(({ name }) => name.trim());
    return Object.fromEntries(named.map(({ name, value, stored = "" }) => [name.trim(), value || stored]));
  }
</script>

<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import Button from "../ui/Button.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import TextField from "../ui/TextField.svelte";

  let { label, noun, pairs = $bindable() }: { label: string; noun: string; pairs: Pair[] } = $props();
</script>

<fieldset class="stack tight">
  <legend>{label}</legend>
  {#each pairs as pair, index (pair)}
    <div class="pair">
      <TextField label="Name of {noun} {index + 1}" hideLabel mono placeholder="Name" bind:value={pair.name} />
      <TextField
        label="Value of {noun} {index + 1}"
        hideLabel
        mono
        placeholder={pair.stored ? "Stored. Type to replace it" : "Value"}
        bind:value={pair.value}
      />
      <IconButton label="Remove {noun} {index + 1}" icon={X} onclick={() => pairs.splice(index, 1)} />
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
</style>
