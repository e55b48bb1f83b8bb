<!-- @component What stays in sight while a turn runs: its checklist, what it has used, and the messages that wait for it. -->
<script lang="ts">
  import Clock from "@lucide/svelte/icons/clock";
  import X from "@lucide/svelte/icons/x";
  import { spent } from "../settings/budget";
  import { app } from "../state/app.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import type { Chat } from "./chat.svelte";
  import Checklist from "./Checklist.svelte";

  let { chat }: { chat: Chat } = $props();
  const { transcript, queue } = $derived(chat);
</script>

{#if chat.pinned?.checklist}<div class="card"><Checklist tasks={chat.pinned.checklist} /></div>{/if}
{#if queue.waiting.length}
  <ul class="plain card" aria-label="Queued messages">
    {#each queue.waiting as queued (queued.id)}
      {const { text, attachments } = $derived(queued.message)}
      <li class="row small">
        <Clock size={14} />
        <span class="grow truncate">{text || attachments?.map(({ name }) => name).join(", ")}</span>
        <span class="muted">Waits for the next step</span>
        <IconButton label="Take this message back" icon={X} onclick={() => queue.withdraw(queued)} />
      </li>
    {/each}
  </ul>
{/if}
{#if transcript.spending}
  <p class="muted budget">
    This turn has used {spent(transcript.spending)}.
    <button type="button" class="link" onclick={() => app.go("settings")}>Budget settings</button>
  </p>
{/if}

<style>
  .card {
    padding: 5px 6px 5px 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  ul {
    max-height: 100px;
    overflow: auto;
  }
  .budget {
    padding: 0 12px;
    font-size: var(--text-xs);
  }
</style>
