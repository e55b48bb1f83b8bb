<script lang="ts">
  import type { inbox } from "../backend/api";
  import Button from "../ui/Button.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import TextField from "../ui/TextField.svelte";
  import ApproveButton from "./ApproveButton.svelte";
  import OfferChoice from "./OfferChoice.svelte";
  import { questions } from "./questions.svelte";
  import TimeLeft from "./TimeLeft.svelte";

  let { question, offers }: { question: inbox.Question; offers: inbox.Offer[] } = $props();
  const task = new Task();
  let offer = $state.raw<inbox.Offer>();
  let note = $state<string>();

  const approve = () => task.run(() => questions.answer({ id: question.id, answer: "approve", offer: offer?.id }));
  const deny = () =>
    task.run(() =>
      questions.answer({ id: question.id, answer: "deny", offer: offer?.block ? offer.id : undefined, note }),
    );
</script>

<div class="stack">
  <ProblemNotice problem={task.problem} />
  <OfferChoice {offers} bind:chosen={offer} />
  {#if note !== undefined}
    <TextField
      label="Note for the model"
      hideLabel
      placeholder="If you deny: what should it do instead?"
      bind:value={note}
      {@attach (box) => box.focus()}
    />
  {/if}
  <div class="row wrap">
    <TimeLeft until={question.expires} />
    {#if note === undefined && question.conversation}<Button variant="ghost" onclick={() => (note = "")}>
        Add a note
      </Button>{/if}
    <Button disabled={task.busy} onclick={deny}>{offer?.block ? "Deny and block" : "Deny"}</Button>
    <ApproveButton disabled={task.busy || offer?.block} onapprove={approve}>Approve</ApproveButton>
  </div>
</div>

<style>
  .stack {
    flex: 1;
    gap: 10px;
  }
</style>
