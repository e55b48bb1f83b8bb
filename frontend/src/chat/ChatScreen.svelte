<script lang="ts">
  import CalendarClock from "@lucide/svelte/icons/calendar-clock";
  import IconButton from "../ui/IconButton.svelte";
  import { app } from "../state/app.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import type { Chat } from "./chat.svelte";
  import { titleOf } from "./chats.svelte";
  import Composer from "./Composer.svelte";
  import Opening from "./Opening.svelte";
  import { appOf } from "./otherApp";
  import UsageNote from "./UsageNote.svelte";

  let { chat }: { chat: Chat } = $props();
  const otherApp = $derived(appOf(chat.id));
</script>

<div class="chat">
  {#if chat.id}
    <header class="row">
      <h1 class="grow truncate">{titleOf(chat.id)}</h1>
      <UsageNote usage={chat.transcript.usage} />
      {#if chat.transcript.items.some(({ kind }) => kind === "assistant")}
        <IconButton label="Repeat on a schedule…" icon={CalendarClock} onclick={() => app.go("schedules", chat.id)} />
      {/if}
    </header>
    <div class="middle">
      {#await import("./Messages.svelte") then { default: Messages }}<Messages {chat} />{/await}
    </div>
  {:else}
    <div class="middle"><Opening {chat} /></div>
  {/if}
  <div class="bottom stack tight">
    {#if chat.model && chat.answerer && chat.answerer.name !== chat.model}
      <Notice tone="warn" title="The model {chat.model} was removed.">
        <p>This conversation will go on with {chat.answerer.name}.</p>
      </Notice>
    {/if}
    {#if chat.restored}
      {#await import("./RestoredNotice.svelte") then { default: RestoredNotice }}<RestoredNotice {chat} />{/await}
    {/if}
    {#if chat.running}
      {#await import("./TurnStatus.svelte") then { default: TurnStatus }}<TurnStatus {chat} />{/await}
    {/if}
    <ProblemNotice problem={chat.problem} />
    {#if otherApp}
      <Notice title="These are the calls that {otherApp} made through Assent.">
        <p>Your messages stay in that app, and so does whatever it does with its own tools.</p>
      </Notice>
    {:else}
      <Composer {chat} />
    {/if}
  </div>
</div>

<style>
  .chat {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  header {
    flex: none;
    gap: 16px;
    height: 48px;
    padding: 0 20px;
    border-bottom: 1px solid var(--line);
  }
  .middle {
    position: relative;
    flex: 1;
    min-height: 0;
  }
  .bottom {
    width: 100%;
    max-width: calc(var(--column) + 24px);
    margin: 0 auto;
    padding: 0 16px 16px;
  }
</style>
