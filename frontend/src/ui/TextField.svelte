<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";
  import Field from "./Field.svelte";

  interface Props extends HTMLInputAttributes {
    label: string;
    value?: string;
    hint?: string;
    hideLabel?: boolean;
    mono?: boolean;
  }

  let { label, value = $bindable(), hint, hideLabel, mono, ...rest }: Props = $props();
</script>

<Field {label} {hint} {hideLabel}>
  {#snippet children(control)}
    <input class={["input", { mono }]} autocomplete="off" spellcheck="false" bind:value {...control} {...rest} />
  {/snippet}
</Field>
