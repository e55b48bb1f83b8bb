<script lang="ts">
  import type * as api from "../backend/api";

  let { usage }: { usage: api.store.Usage } = $props();
  const total = $derived(usage.input + usage.output);
  const detail = $derived(
    `${usage.input.toLocaleString()} sent, of which ${usage.cached.toLocaleString()} were cached and about ` +
      `${usage.definitions.toLocaleString()} described tools. ${usage.output.toLocaleString()} received.`,
  );
</script>

{#if total}
  <span class="muted truncate" title={detail}>
    {total.toLocaleString(undefined, { notation: "compact" })} tokens
    {#if usage.definitions}· {Math.round((100 * usage.definitions) / total)}% on tool definitions{/if}
  </span>
{/if}

<style>
  span {
    font-size: var(--text-xs);
  }
</style>
