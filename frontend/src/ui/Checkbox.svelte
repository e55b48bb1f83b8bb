<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    checked?: boolean;
    disabled?: boolean;
    onchange?: (checked: boolean) => void;
    /** The label. */
    children: Snippet;
  }

  let { checked = $bindable(), disabled, onchange, children }: Props = $props();
</script>

<label>
  <input type="checkbox" {disabled} bind:checked onchange={(event) => onchange?.(event.currentTarget.checked)} />
  <span class="grow">{@render children()}</span>
</label>

<style>
  label {
    display: flex;
    gap: 8px;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  input {
    margin-top: 3px;
  }
</style>
