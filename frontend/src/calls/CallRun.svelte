<!-- @component A run of calls to one tool, as one line. Those that need a look stay in sight under it. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { chat, result } from "../backend/api";
  import { questions } from "../questions/questions.svelte";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import { classes, setting } from "../ui/classes";
  import { whole } from "../ui/format";
  import { groupBy } from "../ui/group";
  import Verbatim from "../ui/Verbatim.svelte";
  import CallCard from "./CallCard.svelte";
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
  const risk = $derived(first.setting ? setting : classes[first.class || "read_only"]);
  const question = $derived(calls.map(questionOf).find(Boolean));
  const needsALook = (call: result.Card) =>
    call.notices?.length || call.output || call.progress || ["failed", "blocked", "unknown"].includes(call.status);
  const shown = $derived(open ? calls : calls.filter(needsALook).slice(0, mostInSight));
</script>

<div class="run" role="group" aria-label="{whole(calls.length)} calls to {first.tool}">
  <div class="row head">
    <button type="button" class="row wrap grow" aria-expanded={open} onclick={() => (open = !open)}>
      <span class="glyph" data-tone={risk.tone} title={risk.meaning}><risk.icon size={14} /></span>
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
      <span class="chevron muted"><ChevronRight size={14} /></span>
    </button>
    {#if question}<Button small onclick={() => questions.show(question)}>Answer</Button>{/if}
  </div>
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
  .head {
    padding-right: 10px;
  }
  .head > button {
    gap: 4px 10px;
    padding: 7px 0 7px 10px;
    border-radius: var(--radius);
    outline-offset: -2px;
  }
  .glyph {
    display: grid;
    flex: none;
    place-items: center;
    width: 26px;
    height: 26px;
    border-radius: 7px;
    background: var(--tone-soft);
    color: var(--tone);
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
  .chevron {
    display: flex;
    margin-left: -4px;
  }
  [aria-expanded="true"] .chevron {
    rotate: 90deg;
  }
  .inside {
    padding: 0 10px 10px;
  }
</style>
