<!-- @component A bar for each day, with the part that matters drawn inside the whole. -->
<script lang="ts">
  import type { store } from "../backend/api";
  import type { Tone } from "../ui/types";
  import type { Day } from "./series";

  interface Series {
    label: string;
    of: (stats: store.DayStats) => number;
  }

  interface Props {
    title: string;
    figure: string;
    caption: string;
    days: Day[];
    part: Series;
    whole: Series;
    tone?: Tone;
    format?: (value: number) => string;
  }

  let {
    title,
    figure,
    caption,
    days,
    part,
    whole,
    tone = "accent",
    format = (n) => n.toLocaleString(),
  }: Props = $props();
  const bars = $derived(
    days.map(({ label, stats }) => ({
      inner: stats ? part.of(stats) : 0,
      outer: stats ? whole.of(stats) : 0,
      text: stats && `${label}. ${part.label}: ${format(part.of(stats))}. ${whole.label}: ${format(whole.of(stats))}.`,
    })),
  );
  const top = $derived(Math.max(...bars.map(({ outer }) => outer)));
  const height = (value: number) => (value ? Math.max(3, (100 * value) / top) : 0);
</script>

<section class="card" aria-label={title} data-tone={tone}>
  <h2 class="muted small">{title}</h2>
  <p><strong>{figure}</strong> <span class="muted small">{caption}</span></p>
  <svg
    viewBox="0 0 {bars.length} 100"
    preserveAspectRatio="none"
    role="img"
    aria-label="By day. {bars.flatMap(({ text }) => text ?? []).join(' ')}"
  >
    {#each bars as { inner, outer, text }, x (x)}
      {#if text}
        <g>
          <title>{text}</title>
          <rect class="whole" x={x + 0.15} y={100 - height(outer)} width="0.7" height={height(outer)} />
          <rect class="part" x={x + 0.15} y={100 - height(inner)} width="0.7" height={height(inner)} />
        </g>
      {:else}
        <rect class="idle" x={x + 0.15} y="97" width="0.7" height="3" />
      {/if}
    {/each}
  </svg>
  <div class="row muted axis"><span class="grow">{days[0]?.label}</span>Today</div>
  <div class="row wrap muted axis">
    <span><i class="part"></i>{part.label}</span>
    <span><i class="whole"></i>{whole.label}{top ? ` (tallest bar: ${format(top)})` : ""}</span>
  </div>
</section>

<style>
  h2 {
    font-size: var(--text-sm);
    font-weight: 500;
  }
  strong {
    font-size: var(--text-xl);
    letter-spacing: -0.01em;
  }
  svg {
    display: block;
    width: 100%;
    height: 64px;
    margin: 8px 0 3px;
  }
  .idle {
    fill: var(--line);
  }
  .whole {
    background: var(--line-strong);
    fill: var(--line-strong);
  }
  .part {
    background: var(--tone);
    fill: var(--tone);
  }
  .axis {
    gap: 0 12px;
    font-size: var(--text-xs);
  }
  .wrap {
    margin-top: 4px;
  }
  i {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 5px;
    border-radius: 2px;
  }
</style>
