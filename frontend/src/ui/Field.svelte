<!-- @component A label and a hint around one control, which spreads the attributes that it is handed. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    hint?: string;
    /** Keeps the label for screen readers alone. */
    hideLabel?: boolean;
    children: Snippet<[{ id: string; "aria-describedby"?: string }]>;
  }

  let { label, hint, hideLabel, children }: Props = $props();
  const id = $props.id();
</script>

<div>
  <label for={id} class={{ "sr-only": hideLabel }}>{label}</label>
  {@render children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
  {#if hint}<p id="{id}-hint" class="muted small">{hint}</p>{/if}
</div>

<style>
  div {
    position: relative;
    display: flex;
    flex-direction: column;
    gap: 4px;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  label {
    font-weight: 500;
  }
</style>
