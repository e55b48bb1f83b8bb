<!-- @component Ends a turn that is held up by a question, and leads to that question. -->
<script lang="ts">
  import Hand from "@lucide/svelte/icons/hand";
  import type { InboxItem } from "../backend/api";
  import { questions } from "../questions/questions.svelte";
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";

  let { question }: { question: InboxItem } = $props();
</script>

<Notice tone="accent" icon={Hand} title="This turn waits for your answer.">
  {#if question.state === "paused"}<p>If you send a new message instead, the question is withdrawn.</p>{/if}
  {#snippet actions()}
    <Button small variant="primary" onclick={() => questions.show(question)}>Open the question</Button>
  {/snippet}
</Notice>
