<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import { tick } from "svelte";
  import CallRun from "../calls/CallRun.svelte";
  import { questions } from "../questions/questions.svelte";
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";
  import { painted } from "../ui/painted";
  import Spinner from "../ui/Spinner.svelte";
  import type { Chat } from "./chat.svelte";
  import { appOf } from "./otherApp";
  import Message from "./Message.svelte";
  import { rowsOf } from "./rows";
  import { Scroller } from "./scroller.svelte";
  import { drawAtOnce } from "./transcript.svelte";
  import WaitingNotice from "./WaitingNotice.svelte";

  let { chat }: { chat: Chat } = $props();
  const { transcript } = $derived(chat);
  const scroller = new Scroller();
  const last = $derived(transcript.items.at(-1));
  const drawn = $derived(
    transcript.items
      .slice(transcript.undrawn)
      .filter((item) => !item.checklist || (item.key === transcript.checklist?.key && !chat.pinned)),
  );
  const question = $derived(questions.of(chat.id));
  const sought = $derived(
    transcript.sought ? transcript.items.find(({ seq }) => seq >= transcript.sought)?.key : undefined,
  );

  // Starting a turn is the user's own act, so it may bring the end into view.
  $effect(() => {
    if (chat.running) scroller.follow();
  });

  $effect(() => {
    if (transcript.undrawn) void painted().then(drawMore);
  });

  async function drawMore() {
    const restore = scroller.keepPlace();
    transcript.undrawn = Math.max(0, transcript.undrawn - drawAtOnce);
    await tick();
    restore();
  }

  async function showEarlier() {
    const restore = scroller.keepPlace();
    await transcript.loadEarlier(chat.id);
    await tick();
    restore();
  }

  async function showLatest() {
    if (transcript.partial) await transcript.load(chat.id);
    scroller.follow();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div
  class="scroll"
  role="log"
  aria-label="Conversation"
  aria-busy={chat.running}
  tabindex="0"
  {@attach scroller.attach}
>
  <div class="column">
    {#if transcript.earlier && !transcript.undrawn}
      <div class="centre"><Button small onclick={showEarlier}>Show earlier messages</Button></div>
    {/if}
    {#each rowsOf(drawn) as { item, items, calls } (item.key)}
      {const isSought = $derived(items.some(({ key }) => key === sought))}
      <div class={[item.kind, { sought: isSought }]} {@attach isSought && scroller.reveal}>
        {#if calls}
          <CallRun {calls} onreveal={(reveal) => chat.reveal(reveal)} />
        {:else}
          <Message {chat} {item} last={item === last && !transcript.partial} />
        {/if}
      </div>
    {/each}
    {#if chat.running}
      <p class="row muted small working" role="status">
        {#if question?.state !== "here"}<Spinner /> {transcript.waiting || "Working…"}{/if}
      </p>
    {:else if appOf(chat.id)}
      {#if question}<WaitingNotice {question} />{/if}
    {:else if last && !transcript.partial}
      {#if !last.end && (!question || question.approval?.changes)}
        <Notice title="This turn has not finished.">
          {#snippet actions()}<Button small onclick={() => chat.resume()}>Continue</Button>{/snippet}
        </Notice>
      {/if}
      {#if question}<WaitingNotice {question} />{/if}
    {/if}
  </div>
</div>
{#if transcript.partial || !scroller.following}
  <div class="latest"><Button small icon={ArrowDown} onclick={showLatest}>Latest</Button></div>
{/if}

<style>
  .scroll {
    position: relative;
    height: 100%;
    overflow: auto;
    outline-offset: -2px;
    scrollbar-gutter: stable both-edges;
  }
  .column {
    display: flex;
    flex-direction: column;
    gap: 12px;
    max-width: calc(var(--column) + 24px);
    margin: 0 auto;
    padding: 20px 24px;
  }
  .column > :empty {
    display: none;
  }
  .call + .call,
  .end {
    margin-top: -6px;
  }
  .compaction {
    padding: 4px 0;
    border-block: 1px dashed var(--line-strong);
  }
  .sought {
    border-radius: var(--radius-sm);
    background: var(--warn-soft);
    box-shadow: 0 0 0 6px var(--warn-soft);
  }
  .centre {
    text-align: center;
  }
  .working {
    min-height: 22px;
  }
  .latest {
    position: absolute;
    bottom: 10px;
    right: 20px;
    display: flex;
    border-radius: var(--radius-sm);
    background: var(--surface);
    box-shadow: var(--shadow-sm);
  }
</style>
