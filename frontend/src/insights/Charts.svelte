<script lang="ts">
  import type { store } from "../backend/api";
  import { count, duration } from "../ui/format";
  import Chart from "./Chart.svelte";
  import { lastDays, share, sum } from "./series";

  let { stats, length, narrowed }: { stats: store.DayStats[]; length: number; narrowed: boolean } = $props();
  const days = $derived(lastDays(length, stats));
  const calls = { label: "Calls", of: (day: store.DayStats) => day.calls };
  const asked = { label: "Asked you", of: (day: store.DayStats) => day.asked };
  const errors = { label: "Errors", of: (day: store.DayStats) => day.errors };
  const input = { label: "Tokens sent", of: (day: store.DayStats) => day.usage.input };
  const definitions = { label: "Tool definitions", of: (day: store.DayStats) => day.usage.definitions };
  const total = $derived(sum(stats, calls.of));
  const timed = $derived(stats.findLast(({ medianMs }) => medianMs));
</script>

<div>
  <Chart
    title="Approvals"
    figure={share(sum(stats, asked.of), total)}
    caption="of {count(total, 'call')} asked you"
    {days}
    part={asked}
    whole={calls}
  />
  <Chart
    title="Errors"
    figure={share(sum(stats, errors.of), total)}
    caption="of calls went wrong"
    tone="danger"
    {days}
    part={errors}
    whole={calls}
  />
  <Chart
    title="Speed of tools"
    figure={timed ? duration(timed.medianMs) : "–"}
    caption={timed ? "for a typical call, lately" : "no call has run"}
    format={duration}
    {days}
    part={{ label: "Typical", of: (day) => day.medianMs }}
    whole={{ label: "Slowest 5%", of: (day) => day.p95Ms }}
  />
  <Chart
    title="Token overhead"
    figure={share(sum(stats, definitions.of), sum(stats, input.of))}
    caption={narrowed ? "of tokens, for all tools together" : "of tokens sent describe tools"}
    {days}
    part={definitions}
    whole={input}
  />
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(max(250px, 40%), 1fr));
    gap: 12px;
  }
</style>
