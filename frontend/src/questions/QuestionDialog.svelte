<!-- @component The dialog for one step's questions. It shows one at a time, and each takes its own answer. -->
<script lang="ts">
  import type { inbox } from "../backend/api";
  import Dialog from "../ui/Dialog.svelte";
  import ApprovalAnswer from "./ApprovalAnswer.svelte";
  import ApprovalDetails from "./ApprovalDetails.svelte";
  import QuestionHeader from "./QuestionHeader.svelte";
  import { questions } from "./questions.svelte";
  import ServerQuestion from "./ServerQuestion.svelte";

  let { question }: { question: inbox.Question } = $props();
  const putAside = () => (questions.aside = true);
</script>

{#if question.approval}
  {const approval = $derived(question.approval)}
  <Dialog title="Approval" closeLabel="Decide later" onclose={putAside}>
    {#snippet header()}<QuestionHeader {question} />{/snippet}
    {#key question.id}<ApprovalDetails {approval} />{/key}
    {#snippet footer()}
      {#key question.id}<ApprovalAnswer {question} offers={approval.offers} />{/key}
    {/snippet}
  </Dialog>
{:else}
  {#key question.id}<ServerQuestion {question} onclose={putAside} />{/key}
{/if}
