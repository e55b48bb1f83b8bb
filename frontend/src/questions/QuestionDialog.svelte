<!-- @component The dialog for one step's questions. -->
<script lang="ts">
  import ApprovalDialog from "./ApprovalDialog.svelte";
  import { questions, type Step } from "./questions.svelte";
  import ServerQuestion from "./ServerQuestion.svelte";

  let { step }: { step: Step } = $props();
  const onclose = () => questions.putAside();
</script>

{#if step[0].approval}
  <ApprovalDialog {step} {onclose} />
{:else}
  <ServerQuestion question={step[0]} {onclose} />
{/if}
