<!-- @component Asks about one call, or about several calls of one step as a list. -->
<script lang="ts">
  import Dialog from "../ui/Dialog.svelte";
  import { whole } from "../ui/format";
  import AnswerBar from "./AnswerBar.svelte";
  import AnswerButton from "./AnswerButton.svelte";
  import ApprovalDetails from "./ApprovalDetails.svelte";
  import BlockMenu from "./BlockMenu.svelte";
  import CallList from "./CallList.svelte";
  import { Decision } from "./decision.svelte";
  import QuestionHeader from "./QuestionHeader.svelte";
  import type { Step } from "./questions.svelte";
  import Warnings from "./Warnings.svelte";
  import { contentOf } from "./wording";

  let { step, onclose }: { step: Step; onclose: () => void } = $props();
  const decision = new Decision(() => step);
  const [first] = $derived(step);
  const several = $derived(step.length > 1);
  const about = $derived(contentOf(step));
  const disabled = $derived(decision.task.busy);

  const outcome = $derived.by(() => {
    const approved = decision.ticked.length;
    if (approved === step.length) return `Approve all ${whole(approved)}`;
    if (approved === 0) return `Deny all ${whole(step.length)}`;
    return `Approve ${whole(approved)}, deny ${whole(step.length - approved)}`;
  });
</script>

<!-- A list has a height of its own, so that opening a row does not move the button. -->
<Dialog
  title="Approval"
  size={several ? "large" : "medium"}
  height={several ? Math.min(400 + 52 * step.length, 760) : undefined}
  closeLabel="Decide later"
  {onclose}
>
  {#snippet header()}<QuestionHeader {step} />{/snippet}
  <Warnings {step} />
  {#if several}
    <CallList {decision} />
  {:else if first.approval}
    {#key first.id}<ApprovalDetails approval={first.approval} />{/key}
  {/if}
  {#snippet footer()}
    <AnswerBar {decision}>
      {#if several}
        {const { ticked } = $derived(decision)}
        <span class="outcome">
          <AnswerButton approves={ticked.length > 0} {about} {disabled} onanswer={() => decision.send(ticked)}>
            {outcome}
          </AnswerButton>
        </span>
      {:else}
        <BlockMenu offers={first.approval?.offers ?? []} onblock={(offer) => decision.block(first, offer)} />
        <AnswerButton {about} {disabled} onanswer={() => decision.send([])}>Deny</AnswerButton>
        <AnswerButton approves {about} {disabled} onanswer={() => decision.send(step)}>Approve</AnswerButton>
      {/if}
    </AnswerBar>
  {/snippet}
</Dialog>

<style>
  .outcome {
    display: grid;
    min-width: 190px;
    font-variant-numeric: tabular-nums;
  }
</style>
