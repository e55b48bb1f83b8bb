<!-- @component The warnings of a step's calls, each once. -->
<script lang="ts">
  import Disclosure from "../ui/Disclosure.svelte";
  import { count } from "../ui/format";
  import { groupBy } from "../ui/group";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import type { Step } from "./questions.svelte";
  import { warningsOf } from "./wording";

  let { step }: { step: Step } = $props();
  const warnings = $derived([...groupBy(step.flatMap(warningsOf), (text) => text).values()]);
  // In a list each row repeats its own warnings, so the top need not push the rows out of sight.
  const room = $derived(step.length > 1 ? 2 : Infinity);
</script>

{#snippet notices(some: typeof warnings)}
  {#each some as repeats (repeats[0])}
    <Notice tone="warn">
      <strong><Verbatim text={repeats[0]} /></strong>
      {#if step.length > 1}<span class="muted small">({count(repeats.length, "call")})</span>{/if}
    </Notice>
  {/each}
{/snippet}

{#if warnings.length}
  <div class="stack tight">
    {@render notices(warnings.slice(0, room))}
    {#if warnings.length > room}
      <Disclosure label={count(warnings.length - room, "more warning")}>
        <div class="stack tight">{@render notices(warnings.slice(room))}</div>
      </Disclosure>
    {/if}
  </div>
{/if}
