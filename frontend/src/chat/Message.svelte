<script lang="ts">
  import type * as api from "../backend/api";
  import Markdown from "../markdown/Markdown.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import CallWithView from "./CallWithView.svelte";
  import type { Chat } from "./chat.svelte";
  import TurnEnd from "./TurnEnd.svelte";
  import UserMessage from "./UserMessage.svelte";

  let { chat, item, last }: { chat: Chat; item: api.chat.Item; last: boolean } = $props();
</script>

{#if item.kind === "user"}
  <UserMessage {chat} {item} />
{:else if item.call}
  <CallWithView {chat} call={item.call} />
{:else if item.end}
  <TurnEnd {chat} turn={item.turn} end={item.end} {last} />
{:else if item.kind === "notice"}
  <Notice tone="warn"><Verbatim text={item.text ?? ""} /></Notice>
{:else if item.checklist}
  {const tasks = $derived(item.checklist)}
  {#await import("./Checklist.svelte") then { default: Checklist }}<Checklist {tasks} />{/await}
{:else if item.kind === "compaction"}
  <Disclosure label="Earlier messages were summarised for the model, to make room">
    <div class="aside"><Markdown text={item.text ?? ""} /></div>
  </Disclosure>
{:else if item.text || item.reasoning}
  <article class="stack tight" aria-label="Answer">
    {#if item.reasoning}
      <Disclosure label="Reasoning"><p class="aside reasoning">{item.reasoning}</p></Disclosure>
    {/if}
    {#if item.text}<Markdown text={item.text} />{/if}
  </article>
{/if}

<style>
  .aside {
    margin-left: 6px;
    padding-left: 12px;
    border-left: 2px solid var(--line);
    color: var(--muted);
  }
  .reasoning {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
