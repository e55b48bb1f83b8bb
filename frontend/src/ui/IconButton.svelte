<script lang="ts">
  import type { HTMLButtonAttributes } from "svelte/elements";
  import type { Icon } from "./types";

  interface Props extends HTMLButtonAttributes {
    label: string;
    icon: Icon;
  }

  let { label, icon: Glyph, ...rest }: Props = $props();
</script>

<button type="button" aria-label={label} title={label} {...rest}><Glyph size={15} /></button>

<style>
  button {
    display: inline-grid;
    flex: none;
    place-items: center;
    width: 28px;
    height: 28px;
    border-radius: var(--radius-sm);
    color: var(--muted);
  }
  button:hover:enabled,
  button[aria-expanded="true"] {
    background: var(--hover);
    color: var(--text);
  }
  button:disabled {
    opacity: 0.4;
  }
</style>
