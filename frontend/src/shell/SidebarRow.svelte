<script lang="ts">
  import type { Snippet } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import type { Icon } from "../ui/types";

  interface Props extends HTMLButtonAttributes {
    label: string;
    icon?: Icon;
    current?: boolean;
    /** A second line. */
    detail?: string;
    /** Marks at the end of the row. */
    children?: Snippet;
  }

  let { label, icon: Glyph, current, detail, children, ...rest }: Props = $props();
</script>

<button type="button" class="row" aria-current={current ? "page" : undefined} {...rest}>
  {#if Glyph}<Glyph size={16} strokeWidth={1.75} />{/if}
  <span class="grow">
    <span class="line truncate">{label}</span>
    {#if detail}<span class="detail muted small">{detail}</span>{/if}
  </span>
  {@render children?.()}
</button>

<style>
  button {
    position: relative;
    gap: var(--row-gap, 9px);
    width: 100%;
    padding: 5px var(--row-end, 9px) 5px 9px;
    border-radius: 7px;
    outline-offset: -2px;
  }
  button > :global(svg) {
    color: var(--muted);
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current] {
    background: var(--selected);
    font-weight: 500;
  }
  .line {
    display: block;
  }
  .detail {
    display: block;
    max-height: 3em;
    overflow: hidden;
    font-weight: 400;
    overflow-wrap: anywhere;
  }
</style>
