<!-- @component The dialog for one step's questions. -->
<script lang="ts">
  import ReviewDialog from "../changes/ReviewDialog.svelte";
  import ApprovalDialog from "../questions/ApprovalDialog.svelte";
  import { questions, type Step } from "../questions/questions.svelte";
  import ServerQuestion from "../questions/ServerQuestion.svelte";
  import { contentOf } from "../questions/wording";

  let { step }: { step: Step } = $props();
  const onclose = () => questions.putAside();
</script>

{#if step[0].approval?.changes}
  {#key contentOf(step)}<ReviewDialog question={step[0]} approval={step[0].approval} />{/key}
{:else if step[0].approval}
  <ApprovalDialog {step} {onclose} />
{:else}
  <ServerQuestion question={step[0]} {onclose} />
{/if}
