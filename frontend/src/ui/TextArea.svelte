<script lang="ts">
  import type { HTMLTextareaAttributes } from "svelte/elements";
  import Field from "./Field.svelte";
  import type { TextProps } from "./types";

  let { label, value = $bindable(), hint, hideLabel, mono, ...rest }: TextProps & HTMLTextareaAttributes = $props();
</script>

<Field {label} {hint} {hideLabel}>
  {#snippet children(control)}
    <textarea class={["input", { mono }]} rows="4" spellcheck={!mono} bind:value {...control} {...rest}></textarea>
  {/snippet}
</Field>

<style>
  textarea {
    resize: vertical;
  }
</style>
