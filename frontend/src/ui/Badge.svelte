<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Icon, Tone } from "./types";

  interface Props {
    tone?: Tone;
    icon?: Icon;
    title?: string;
    children: Snippet;
  }

  let { tone = "neutral", icon: Glyph, title, children }: Props = $props();
</script>

<span data-tone={tone} {title}>
  {#if Glyph}<Glyph size={12} strokeWidth={2.25} />{/if}
  {@render children()}
</span>

<style>
  span {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 4px;
    height: 20px;
    padding: 0 8px;
    border-radius: 10px;
    background: var(--tone-soft);
    color: var(--tone);
    font: 500 var(--text-xs) / 1 var(--font);
    white-space: nowrap;
  }
</style>
