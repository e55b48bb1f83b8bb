<script lang="ts">
  import Clock from "@lucide/svelte/icons/clock";
  import Pause from "@lucide/svelte/icons/pause";
  import type { inbox } from "../backend/api";

  let { question }: { question: inbox.Question } = $props();
  let now = $state(Date.now());
  const seconds = $derived(Math.max(0, Math.floor((Date.parse(question.expires) - now) / 1000)));
  const left = $derived(`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);

  $effect(() => {
    const timer = setInterval(() => (now = Date.now()), 1000);
    return () => clearInterval(timer);
  });
</script>

{#if question.state === "paused"}
  <span class="row grow muted small" title="It stays in the Inbox until you answer."><Pause size={13} />Paused</span>
{:else if question.connection}
  <span class="row grow muted small" title="If the server gives up, you can still allow the site on its page.">
    <Clock size={13} />The server is waiting
  </span>
{:else if question.approval && !question.view}
  <span class="row grow muted small" role="timer" title="After that, you can still answer it from the Inbox.">
    <Clock size={13} />Pauses in {left}
  </span>
{:else}
  <span class="row grow muted small" role="timer" title="After that, the server is told that you did not answer.">
    <Clock size={13} />{left} left
  </span>
{/if}

<style>
  span {
    gap: 5px;
    min-width: max-content;
    font-variant-numeric: tabular-nums;
  }
</style>
