<script lang="ts">
  import type { HTMLButtonAttributes } from "svelte/elements";
  import Spinner from "./Spinner.svelte";
  import type { Icon } from "./types";

  interface Props extends HTMLButtonAttributes {
    variant?: "primary" | "secondary" | "ghost" | "danger";
    small?: boolean;
    icon?: Icon;
    /** Shows a spinner and ignores clicks, but keeps the focus. */
    busy?: boolean;
  }

  let { variant = "secondary", small, icon: Glyph, busy, onclick, children, ...rest }: Props = $props();
</script>

<button
  type="button"
  class={[variant, { small }]}
  aria-busy={busy}
  onclick={(event) => (busy ? event.preventDefault() : onclick?.(event))}
  {...rest}
>
  {#if busy}<Spinner />{:else if Glyph}<Glyph size={small ? 14 : 15} />{/if}
  {@render children?.()}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    max-width: 100%;
    min-height: 32px;
    padding: 0 13px;
    border: 1px solid transparent;
    border-radius: 7px;
    font-weight: 500;
  }
  .small {
    min-height: 26px;
    padding: 0 9px;
    border-radius: var(--radius-sm);
  }
  .primary,
  .danger {
    --fill: var(--accent-fill);
    background: var(--fill);
    color: var(--on-accent);
  }
  .danger {
    --fill: var(--danger-fill);
  }
  .secondary {
    --fill: var(--surface);
    border-color: var(--line-strong);
    background: var(--fill);
  }
  .ghost {
    color: var(--muted);
  }
  .primary:hover:enabled,
  .danger:hover:enabled {
    background: color-mix(in srgb, var(--fill) 88%, black);
  }
  .secondary:hover:enabled,
  .ghost:hover:enabled {
    background: var(--hover);
    color: var(--text);
  }
  button:disabled,
  button[aria-disabled="true"] {
    opacity: 0.5;
  }
</style>
