<!-- @component A run of calls to one tool, as one line. Those that need a look stay in sight under it. -->
<script lang="ts">
  import type { chat, result } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import { whole } from "../ui/format";
  import { groupBy } from "../ui/group";
  import Verbatim from "../ui/Verbatim.svelte";
  import CallCard from "./CallCard.svelte";
  import CallHead from "./CallHead.svelte";
  import { questionOf, standingOf, standings } from "./status";

  interface Props {
    calls: [result.Card, ...result.Card[]];
    onreveal: (reveal: chat.Reveal) => void;
  }

  let { calls, onreveal }: Props = $props();
  /** How many calls a folded run still shows. Its badges count them all. */
  const mostInSight = 3;
  let open = $state(false);
  const [first] = $derived(calls);
  const question = $derived(calls.map(questionOf).find(Boolean));
  const needsALook = (call: result.Card) =>
    call.notices?.length || call.output || call.progress || ["failed", "blocked", "unknown"].includes(call.status);
  const shown = $derived(open ? calls : calls.filter(needsALook).slice(0, mostInSight));
</script>

<div class="run" role="group" aria-label="{whole(calls.length)} calls to {first.tool}">
  <CallHead call={first} bind:open wrap {question}>
    <span class="grow text">
      <span class="truncate"><Verbatim text={first.summary || first.tool} /></span>
      <span class="source truncate muted">
        And {whole(calls.length - 1)} more like it · <Verbatim text="{first.server} · {first.tool}" />
      </span>
    </span>
    {#each groupBy(calls, standingOf) as [standing, some] (standing)}
      {const { word, icon, tone } = $derived(standings[standing])}
      <Badge {tone} {icon}>{whole(some.length)} {word.toLowerCase()}</Badge>
    {/each}
  </CallHead>
  {#if shown.length}
    <div class="stack tight inside">
      {#each shown as call (call.id)}<CallCard {call} {onreveal} />{/each}
    </div>
  {/if}
</div>

<style>
  .run {
    margin-bottom: 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    /* The edge of a second card, behind the first. */
    box-shadow:
      0 5px 0 -2px var(--surface),
      0 5px 0 -1px var(--line);
  }
  .text {
    display: grid;
    flex-basis: 120px;
    line-height: 1.35;
  }
  .truncate :global(span) {
    white-space: nowrap;
  }
  .source {
    font-size: var(--text-xs);
  }
  .inside {
    padding: 0 10px 10px;
  }
</style>
