<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import MessageCircleQuestionMark from "@lucide/svelte/icons/message-circle-question-mark";
  import type { inbox } from "../backend/api";
  import { titleOf } from "../chat/chats.svelte";
  import { app } from "../shell/app.svelte";
  import Badge from "../ui/Badge.svelte";
  import { classes } from "../ui/classes";
  import IconButton from "../ui/IconButton.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { questions } from "./questions.svelte";

  /** `sentence` stands in where the question is a server's own. */
  let { question, sentence = "" }: { question: inbox.Question; sentence?: string } = $props();
  const { approval, conversation } = $derived(question);
  const step = $derived(questions.waiting.filter((other) => other.step === question.step));
  const at = $derived(step.findIndex(({ id }) => id === question.id));
  const asker = $derived.by(() => {
    if (!conversation) return "run by you";
    return app.conversations.some(({ id }) => id === conversation)
      ? `in “${titleOf(conversation)}”`
      : "in another workspace";
  });
</script>

<div class="stack tight">
  <div class="row top">
    {#if approval}
      {const { tone, icon, meaning } = $derived(classes[approval.class])}
      <Badge {tone} {icon}>{meaning}</Badge>
    {:else}
      <Badge tone="warn" icon={MessageCircleQuestionMark}>A server asks this, not Assent</Badge>
    {/if}
    {#if step.length > 1}
      <div class="row pager muted small">
        <IconButton
          label="Previous request"
          icon={ChevronLeft}
          disabled={at === 0}
          onclick={() => questions.show(step[at - 1]?.id)}
        />
        {at + 1} of {step.length} waiting
        <IconButton
          label="Next request"
          icon={ChevronRight}
          disabled={at === step.length - 1}
          onclick={() => questions.show(step[at + 1]?.id)}
        />
      </div>
    {/if}
  </div>
  <h2 aria-live="polite"><Verbatim text={approval?.sentence ?? sentence} /></h2>
  <p class="row muted small">
    <span class="source"><Verbatim text={question.server} /> · <Verbatim text={question.tool} /></span>
    <span class="grow truncate">· {asker}</span>
  </p>
</div>

<style>
  .top {
    min-height: 28px;
  }
  .pager {
    gap: 0;
    margin-left: auto;
    white-space: nowrap;
  }
  h2 {
    max-height: 5.2em;
    overflow: auto;
    font-size: 17px;
    letter-spacing: -0.01em;
  }
  p {
    align-items: baseline;
    gap: 4px;
  }
  .source {
    max-width: 65%;
    max-height: 3em;
    overflow: hidden;
  }
</style>
