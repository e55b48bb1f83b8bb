<!-- @component A step's calls, with a tick each. -->
<script lang="ts">
  import { whole } from "../ui/format";
  import Tick from "../ui/Tick.svelte";
  import CallRow from "./CallRow.svelte";
  import type { Decision } from "./decision.svelte";

  let { decision }: { decision: Decision } = $props();
  const { step, ticked } = $derived(decision);
</script>

<div class="calls">
  <label class="row muted small">
    <Tick
      label="All calls"
      checked={ticked.length === step.length}
      mixed={ticked.length > 0 && ticked.length < step.length}
      onchange={(all) => decision.tick(step, all)}
    />
    <span class="grow">{whole(ticked.length)} of {whole(step.length)} ticked. Calls without a tick are denied.</span>
  </label>
  <ul class="plain" aria-label="Calls">
    {#each step as question (question.id)}
      {#if question.approval}<CallRow {decision} {question} approval={question.approval} />{/if}
    {/each}
  </ul>
</div>

<style>
  .calls {
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  label {
    position: sticky;
    top: -4px;
    z-index: 1;
    gap: 12px;
    padding: 7px 12px;
    border-radius: var(--radius) var(--radius) 0 0;
    background: var(--sunken);
  }
</style>
