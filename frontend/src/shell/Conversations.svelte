<script lang="ts">
  import type { store } from "../backend/api";
  import { backend, onEvent } from "../backend/backend";
  import { chats } from "../chat/chats.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import { app } from "./app.svelte";
  import ConversationRow from "./ConversationRow.svelte";
  import SidebarRow from "./SidebarRow.svelte";

  const pageSize = 60;
  let query = $state("");
  let matches = $state.raw<store.Match[]>();
  let shown = $state(pageSize);

  $effect(() => {
    const text = query.trim();
    if (!text) matches = undefined;
    else void backend.SearchConversations(text).then((found) => text === query.trim() && (matches = found));
  });

  const focusOnCommand = (input: HTMLElement) => onEvent("menu", ({ text }) => text === "search" && input.focus());
</script>

<SearchField label="Search conversations" bind:value={query} {@attach focusOnCommand} />
<nav aria-label={matches ? "Search results" : "Conversations"}>
  {#if matches}
    {#each matches as { conversation, seq, title, snippet }, index (index)}
      <SidebarRow label={title} detail={snippet} onclick={() => chats.open(conversation, seq)} />
    {:else}
      <p class="muted small" role="status">No message has those words.</p>
    {/each}
  {:else}
    {#each app.conversations.slice(0, shown) as conversation (conversation.id)}
      <ConversationRow {conversation} />
    {:else}
      <p class="muted small">Your conversations will be listed here.</p>
    {/each}
    {#if app.conversations.length > shown}<SidebarRow label="Show older…" onclick={() => (shown += pageSize)} />{/if}
  {/if}
</nav>

<style>
  nav {
    position: relative;
    flex: 1;
    min-height: 64px;
    overflow: auto;
  }
  p {
    padding: 8px 9px;
  }
</style>
