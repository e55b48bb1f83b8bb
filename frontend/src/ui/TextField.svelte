<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";
  import Field from "./Field.svelte";
  import type { TextProps } from "./types";

  let { label, value = $bindable(), hint, hideLabel, mono, ...rest }: TextProps & HTMLInputAttributes = $props();
</script>

<Field {label} {hint} {hideLabel}>
  {#snippet children(control)}
    <input class={["input", { mono }]} autocomplete="off" spellcheck="false" bind:value {...control} {...rest} />
  {/snippet}
</Field>
