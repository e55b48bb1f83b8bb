<!-- @component A call's card, and under it the view of its result where its tool has one. -->
<script lang="ts">
  import type * as api from "../backend/api";
  import CallCard from "../calls/CallCard.svelte";
  import type { Chat } from "./chat.svelte";

  let { chat, call }: { chat: Chat; call: api.result.Card } = $props();
  let asText = $state(false);

  /** A message goes at once, and alone. While a turn runs, or where it is not taken, it waits in the box. */
  async function send(message: api.chat.Attachment) {
    if (chat.running || !(await chat.resend({ text: "", attachments: [message] }))) chat.attach(message);
  }

  function replace(now?: api.chat.Attachment, before?: api.chat.Attachment) {
    if (before) chat.detach(before);
    if (now) chat.attach(now);
  }
</script>

<CallCard {call} open={asText} onreveal={(reveal) => chat.reveal(reveal)} />
{#if call.view}
  {#await import("../views/ToolView.svelte") then { default: ToolView }}
    <ToolView {call} onmessage={send} oncontext={replace} onunsupported={() => (asText = true)} />
  {/await}
{/if}
