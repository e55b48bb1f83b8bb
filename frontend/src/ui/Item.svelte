<!-- @component A row of a list: an icon, a name over its details, and marks or controls at the end. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Icon, Tone } from "./types";
  import Verbatim from "./Verbatim.svelte";

  interface Props {
    icon: Icon;
    tone?: Tone;
    title: string;
    /** Makes the whole row a button. Controls at its end stay their own. */
    onopen?: () => void;
    expanded?: boolean;
    children?: Snippet;
    end?: Snippet;
  }

  let { icon: Glyph, tone = "neutral", title, onopen, expanded, children, end }: Props = $props();
</script>

<div class="item row wrap">
  <div class="main row">
    <span class="glyph" data-tone={tone}><Glyph size={15} /></span>
    <div class="grow">
      {#if onopen}
        <button type="button" class="title" aria-expanded={expanded} onclick={onopen}><Verbatim text={title} /></button>
      {:else}
        <p class="title"><Verbatim text={title} /></p>
      {/if}
      <div class="muted small">{@render children?.()}</div>
    </div>
  </div>
  {#if end}<div class="end row wrap">{@render end()}</div>{/if}
</div>

<style>
  .item {
    position: relative;
    gap: 4px 10px;
  }
  .main {
    flex: 1 1 220px;
    gap: 10px;
  }
  .end {
    justify-content: flex-end;
    gap: 4px 10px;
    margin-left: auto;
  }
  .glyph {
    display: grid;
    flex: none;
    align-self: flex-start;
    place-items: center;
    width: 30px;
    height: 30px;
    margin: 4px 2px 4px 0;
    border-radius: 8px;
    background: var(--tone-soft);
    color: var(--tone);
  }
  .title {
    display: block;
    font-weight: 500;
    outline: none;
  }
  button::after {
    content: "";
    position: absolute;
    inset: -7px -11px;
    border-radius: var(--radius-sm);
  }
  button:hover::after {
    background: var(--hover);
  }
  button:focus-visible::after {
    outline: 2px solid var(--accent);
  }
  .item :global(button:not(.title)) {
    position: relative;
  }
</style>
