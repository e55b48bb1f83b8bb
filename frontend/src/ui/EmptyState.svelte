<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Icon } from "./types";

  interface Props {
    icon: Icon;
    title: string;
    description: string;
    /** What to do next. */
    children?: Snippet;
  }

  let { icon: Glyph, title, description, children }: Props = $props();
</script>

<div class="empty">
  <span><Glyph size={22} strokeWidth={1.75} /></span>
  <h2>{title}</h2>
  <p class="muted">{description}</p>
  {#if children}<div class="row wrap">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: grid;
    justify-items: center;
    gap: 6px;
    padding: 44px 16px;
    text-align: center;
  }
  span {
    display: grid;
    place-items: center;
    width: 46px;
    height: 46px;
    margin-bottom: 8px;
    border-radius: var(--radius-lg);
    background: var(--accent-soft);
    color: var(--accent);
  }
  h2 {
    font-size: 16px;
  }
  p {
    max-width: 420px;
  }
  .row {
    justify-content: center;
    margin-top: 12px;
  }
</style>
