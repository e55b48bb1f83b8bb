<script lang="ts">
  import { backend, onEvent } from "../backend/backend";
  import { chats } from "../chat/chats.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import { app } from "../state/app.svelte";
  import ConversationRow from "./ConversationRow.svelte";
  import { live } from "../state/live.svelte";
  import SidebarRow from "./SidebarRow.svelte";

  const pageSize = 60;
  let query = $state("");
  let shown = $state(pageSize);
  const words = $derived(query.trim());
  const found = live(async () => (words ? backend.SearchConversations(words) : undefined));
  // A title that the user gave is in no message.
  const titled = $derived(
    app.conversations
      .filter(
        ({ id, title }) =>
          title.toLowerCase().includes(words.toLowerCase()) && !found.value?.some((match) => match.conversation === id),
      )
      .slice(0, pageSize),
  );

  const focusOnCommand = (input: HTMLElement) => onEvent("menu", ({ text }) => text === "search" && input.focus());
</script>

<SearchField label="Search conversations" bind:value={query} {@attach focusOnCommand} />
<nav aria-label={found.value ? "Search results" : "Conversations"}>
  <ProblemNotice problem={found.problem} />
  {#if found.value}
    {#each titled as conversation (conversation.id)}<ConversationRow {conversation} />{/each}
    {#each found.value as { conversation, seq, title, snippet }, index (index)}
      <SidebarRow label={title} detail={snippet} onclick={() => chats.open(conversation, seq)} />
    {/each}
    {#if !titled.length && !found.value.length}<p class="muted small" role="status">No message has those words.</p>{/if}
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
