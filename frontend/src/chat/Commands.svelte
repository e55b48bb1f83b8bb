<!-- @component The servers' prompts that match a typed slash command. -->
<script lang="ts">
  import type { ReviewedItem } from "../backend/api";
  import { backend } from "../backend/backend";
  import type { Chat } from "./chat.svelte";
  import { sends } from "./keys";
  import PromptDialog from "./PromptDialog.svelte";

  let { chat }: { chat: Chat } = $props();
  let prompts = $state.raw<ReviewedItem[]>();
  let picked = $state.raw<ReviewedItem>();
  let moves = $state(0);
  const typed = $derived(chat.draft.slice(1).toLowerCase());
  const found = $derived(prompts?.filter(({ name }) => name.toLowerCase().includes(typed)) ?? []);
  const active = $derived(found.at(moves % found.length));

  void backend.ReviewedItems().then((offered) => (prompts = offered.filter(({ kind }) => kind === "prompt")));

  /** Takes a key from the composer, and says whether it was for this list. */
  export function handle(event: KeyboardEvent): boolean {
    if (!active) return false;
    if (event.key === "ArrowDown") moves++;
    else if (event.key === "ArrowUp") moves--;
    else if (sends(event)) picked = active;
    else return false;
    return true;
  }
</script>

{#if found.length}
  <div class="commands" role="listbox" aria-label="Prompts" tabindex="-1">
    {#each found as prompt (prompt)}
      <button
        type="button"
        role="option"
        class="row"
        tabindex="-1"
        aria-selected={prompt === active}
        onclick={() => (picked = prompt)}
        {@attach (row) => void (prompt === active && row.scrollIntoView({ block: "nearest" }))}
      >
        <strong>/{prompt.name}</strong>
        <span class="grow muted truncate">{prompt.description}</span>
        <span class="muted small">{prompt.server}</span>
      </button>
    {/each}
  </div>
{:else if prompts && !typed}
  <div class="commands" role="status"><p class="muted">None of your servers offers a prompt.</p></div>
{/if}
{#if picked}<PromptDialog {chat} prompt={picked} onclose={() => (picked = undefined)} />{/if}

<style>
  .commands {
    position: absolute;
    inset: auto 0 calc(100% + 6px);
    max-height: 240px;
    padding: 5px;
    overflow: auto;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  button,
  p {
    width: 100%;
    padding: 5px 9px;
    border-radius: 5px;
  }
  button:hover,
  [aria-selected="true"] {
    background: var(--selected);
  }
</style>
