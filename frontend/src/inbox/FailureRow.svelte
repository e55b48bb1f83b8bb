<!-- @component A schedule's failed runs, with the latest one's cause and remedy. -->
<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import type { inbox } from "../backend/api";
  import { questions, type Step } from "../questions/questions.svelte";
  import Button from "../ui/Button.svelte";
  import { count, dateTime } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { step }: { step: Step } = $props();
  const { asked, failure } = $derived(step.at(-1) ?? step[0]);
  const earlier = $derived(
    [...new Set(step.map((each) => each.failure?.cause))].filter((cause) => cause !== failure?.cause),
  );

  const answer = (verdict: inbox.Choice) => questions.answer(step.map(({ id }) => ({ id, answer: verdict })));
</script>

{#if failure}
  <Item icon={CircleAlert} tone="danger" title={failure.cause}>
    <p><Verbatim text={failure.remedy ?? ""} /></p>
    {#each earlier as cause (cause)}<p><Verbatim text="Earlier: {cause}" /></p>{/each}
    <p>
      {step.length > 1 ? `${count(step.length, "run")} failed, the last on` : "The run failed on"}
      {dateTime(asked)}.
      {#if failure.paused}<strong>The schedule is paused.</strong>{/if}
    </p>
    {#snippet end()}
      <Button small onclick={() => answer("approve")}>{failure.paused ? "Resume and run" : "Run again"}</Button>
      <Button small variant="ghost" onclick={() => answer("deny")}>Dismiss</Button>
    {/snippet}
  </Item>
{/if}
