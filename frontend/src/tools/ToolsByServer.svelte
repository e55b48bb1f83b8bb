<!-- @component A list of the workspace's servers that have tools. The caller draws each server with its tools. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { ReviewedItem, ServerRow } from "../backend/api";
  import { backend } from "../backend/backend";
  import Loaded from "../ui/Loaded.svelte";
  import { serversWithTools } from "./servers";

  let { server }: { server: Snippet<[ServerRow, ReviewedItem[]]> } = $props();
  const servers = serversWithTools();
</script>

<Loaded from={backend.ReviewedItems()}>
  {#snippet children(items)}
    <ul class="list">
      {#each servers as row (row.id)}
        {const tools = $derived(items.filter(({ kind, serverId }) => kind === "tool" && serverId === row.id))}
        <li>{@render server(row, tools)}</li>
      {:else}
        <li class="muted">There are no tools yet. Pick a folder or add a server.</li>
      {/each}
    </ul>
  {/snippet}
</Loaded>
