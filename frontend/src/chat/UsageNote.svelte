<script lang="ts">
  import type * as api from "../backend/api";
  import { dollars } from "../settings/budget";
  import { compact, whole } from "../ui/format";

  let { usage, cost = 0 }: { usage: api.store.Usage; cost?: number } = $props();
  const total = $derived(usage.input + usage.output);
  const detail = $derived(
    `${whole(usage.input)} sent, of which ${whole(usage.cached)} were cached and about ` +
      `${whole(usage.definitions)} described tools. ${whole(usage.output)} received.`,
  );
</script>

{#if total}
  <span class="muted truncate" title={detail}>
    {compact(total)} tokens
    {#if cost}· about {dollars(cost)}{/if}
    {#if usage.definitions}· {Math.round((100 * usage.definitions) / total)}% on tool definitions{/if}
  </span>
{/if}

<style>
  span {
    font-size: var(--text-xs);
  }
</style>
