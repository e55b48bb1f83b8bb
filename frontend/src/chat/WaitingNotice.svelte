<!-- @component Ends a conversation that has an open question, and leads to that question. -->
<script lang="ts">
  import Hand from "@lucide/svelte/icons/hand";
  import Layers from "@lucide/svelte/icons/layers";
  import type { InboxItem } from "../backend/api";
  import { questions } from "../questions/questions.svelte";
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";

  let { question }: { question: InboxItem } = $props();
</script>

{#if question.approval?.changes}
  <Notice tone="accent" icon={Layers} title="Changes wait for your review.">
    <p>{question.approval.sentence} None of this is real until you apply it. You can ask for more first.</p>
    {#snippet actions()}
      <Button small variant="primary" onclick={() => questions.show(question)}>Review the changes</Button>
    {/snippet}
  </Notice>
{:else}
  <Notice tone="accent" icon={Hand} title="{question.view ? 'A view' : 'This turn'} waits for your answer.">
    {#if question.state === "paused" && !question.app}
      <p>If you send a new message instead, the question is withdrawn.</p>
    {/if}
    {#snippet actions()}
      <Button small variant="primary" onclick={() => questions.show(question)}>Open the question</Button>
    {/snippet}
  </Notice>
{/if}
