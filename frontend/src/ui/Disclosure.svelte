<!-- @component Detail that is one click away. Its content is not built until it opens. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { Snippet } from "svelte";

  let { label, open = $bindable(false), children }: { label: string; open?: boolean; children: Snippet } = $props();
</script>

<div class="stack tight">
  <button type="button" class="row" aria-expanded={open} onclick={() => (open = !open)}>
    <ChevronRight size={14} />{label}
  </button>
  {#if open}<div class="stack">{@render children()}</div>{/if}
</div>

<style>
  button {
    align-self: flex-start;
    gap: 4px;
    min-height: 24px;
    border-radius: 4px;
    color: var(--muted);
    font-size: var(--text-sm);
    font-weight: 500;
    overflow-wrap: anywhere;
  }
  button:hover {
    color: var(--text);
  }
  button[aria-expanded="true"] :global(svg) {
    rotate: 90deg;
  }
</style>
