<script lang="ts">
  import Button from "./Button.svelte";
  import { diffLines, markDifferences } from "./diff";
  import { count } from "./format";
  import { isPlain } from "./hidden";
  import Verbatim from "./Verbatim.svelte";
  import Well from "./Well.svelte";

  let { unified, label = "Changes" }: { unified: string; label?: string } = $props();
  const lines = $derived(markDifferences(diffLines(unified)));
  const signs = { added: "+", removed: "−", same: "", gap: "⋯", note: "" };
  let shown = $state(300);
</script>

<div class="stack tight">
  <Well {label}>
    {#each lines.slice(0, shown) as line, index (index)}
      <div class="line mono {line.kind}">
        <span class="sign">{signs[line.kind]}</span>
        <span class="grow">
          {#if line.differs && isPlain(line.text)}
            {const [from, to] = $derived(line.differs)}
            <span class="text">
              {line.text.slice(0, from)}<mark>{line.text.slice(from, to)}</mark>{line.text.slice(to)}
            </span>
          {:else}
            <Verbatim text={line.text} />
          {/if}
        </span>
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
  .text {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    unicode-bidi: isolate;
    tab-size: 4;
  }
  mark {
    border-radius: 3px;
    background: color-mix(in srgb, var(--ok) 24%, transparent);
    color: inherit;
  }
  .removed mark {
    background: color-mix(in srgb, var(--danger) 24%, transparent);
  }
  .gap,
  .note {
    color: var(--muted);
    font-family: var(--font);
  }
</style>
