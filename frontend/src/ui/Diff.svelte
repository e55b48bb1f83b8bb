<script lang="ts">
  import Button from "./Button.svelte";
  import { diffLines } from "./diff";
  import { count } from "./format";
  import Verbatim from "./Verbatim.svelte";
  import Well from "./Well.svelte";

  let { unified, label = "Changes" }: { unified: string; label?: string } = $props();
  const lines = $derived(diffLines(unified));
  const signs = { added: "+", removed: "−", same: "", gap: "⋯", note: "" };
  let shown = $state(300);
</script>

<div class="stack tight">
  <Well {label}>
    {#each lines.slice(0, shown) as line, index (index)}
      <div class="line mono {line.kind}">
        <span class="sign">{signs[line.kind]}</span>
        <span class="grow"><Verbatim text={line.text} /></span>
      </div>
    {/each}
  </Well>
  {#if lines.length > shown}
    <div>
      <Button small onclick={() => (shown *= 4)}>Show more ({count(lines.length - shown, "line")} left)</Button>
    </div>
  {/if}
</div>

<style>
  .line {
    display: flex;
    min-height: 1.5em;
    margin: 0 -10px;
    padding-right: 10px;
  }
  .sign {
    flex: none;
    width: 26px;
    text-align: center;
    -webkit-user-select: none;
    user-select: none;
  }
  .added {
    background: var(--ok-soft);
  }
  .added .sign {
    color: var(--ok);
  }
  .removed {
    background: var(--danger-soft);
  }
  .removed .sign {
    color: var(--danger);
  }
  .gap,
  .note {
    color: var(--muted);
    font-family: var(--font);
  }
</style>
