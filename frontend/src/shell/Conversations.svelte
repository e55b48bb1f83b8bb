<script lang="ts">
  import { backend, onEvent } from "../backend/backend";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import { app } from "../state/app.svelte";
  import ConversationRow from "./ConversationRow.svelte";
  import { live } from "../state/live.svelte";
  import SidebarRow from "./SidebarRow.svelte";

  const pageSize = { list: 60, search: 20 };
  let query = $state("");
  const words = $derived(query.trim());
  let pages = $derived((void words, 1));
  // One more than is shown says whether there are more.
  const found = live(
    async () => (words ? backend.SearchConversations(words, pages * pageSize.search + 1) : undefined),
    ["conversations"],
  );
  const marks = live(() => backend.ConversationMarks(), ["overview"]);

  const focusOnCommand = (input: HTMLElement) => onEvent("menu", ({ text }) => text === "search" && input.focus());
</script>

<SearchField label="Search conversations" bind:value={query} {@attach focusOnCommand} />
<nav aria-label={found.value ? "Search results" : "Conversations"}>
  <ProblemNotice problem={found.problem} />
  {#if found.value}
    {#each found.value.slice(0, pages * pageSize.search) as match (match.conversation)}
      {const conversation = $derived(app.conversations.find(({ id }) => id === match.conversation))}
      {#if conversation}<ConversationRow {conversation} {match} mark={marks.value?.[conversation.id]} />{/if}
    {:else}
      <p class="muted small" role="status">No conversation has those words.</p>
    {/each}
    {#if found.value.length > pages * pageSize.search}<SidebarRow label="Show more…" onclick={() => pages++} />{/if}
  {:else}
    {#each app.conversations.slice(0, pages * pageSize.list) as conversation (conversation.id)}
      <ConversationRow {conversation} mark={marks.value?.[conversation.id]} />
    {:else}
      <p class="muted small">Your conversations will be listed here.</p>
    {/each}
    {#if app.conversations.length > pages * pageSize.list}<SidebarRow
        label="Show older…"
        onclick={() => pages++}
      />{/if}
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
