<!-- @component The foot of an approval: the rule to make, a note for the model, the time left, and the buttons. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "../ui/Button.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import TextField from "../ui/TextField.svelte";
  import AllowChoice from "./AllowChoice.svelte";
  import type { Decision } from "./decision.svelte";
  import TimeLeft from "./TimeLeft.svelte";

  let { decision, children }: { decision: Decision; children: Snippet } = $props();
  const [first] = $derived(decision.step);
</script>

<div class="stack">
  <ProblemNotice problem={decision.task.problem} />
  <AllowChoice labels={decision.rules} bind:chosen={decision.rule} />
  {#if decision.note !== undefined}
    <TextField
      label="Note for the model"
      hideLabel
      placeholder="If you deny: what should it do instead?"
      bind:value={decision.note}
      {@attach (box) => box.focus()}
    />
  {/if}
  <div class="row wrap buttons">
    <TimeLeft question={first} />
    {#if decision.note === undefined && first.conversation && !first.connection && !first.view}
      <Button variant="ghost" onclick={() => (decision.note = "")}>Add a note</Button>
    {/if}
    {@render children()}
  </div>
</div>

<style>
  .stack {
    flex: 1;
    gap: 10px;
  }
  .buttons {
    justify-content: flex-end;
  }
</style>
