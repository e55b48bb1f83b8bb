<!-- @component A schedule's times in plain choices, with the next three that they come to. -->
<script lang="ts">
  import type { schedule, ScheduleTimes } from "../backend/api";
  import { backend } from "../backend/backend";
  import Checkbox from "../ui/Checkbox.svelte";
  import { Latest } from "../ui/latest.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Select from "../ui/Select.svelte";
  import TextField from "../ui/TextField.svelte";
  import { moments } from "./wording";

  let { when = $bindable() }: { when: schedule.Choice } = $props();

  const repeats: { value: schedule.Repeat; label: string }[] = [
    { value: "hourly", label: "Every hour" },
    { value: "daily", label: "Every day" },
    { value: "weekdays", label: "Every weekday" },
    { value: "weekly", label: "Every week" },
    { value: "monthly", label: "Every month" },
    { value: "custom", label: "Custom (cron)" },
  ];
  const numbers = (n: number) => Array.from({ length: n }, (_, i) => i);
  const weekdays = [1, 2, 3, 4, 5, 6, 0].map((day) => ({
    day,
    label: new Date(2023, 0, 1 + day).toLocaleDateString(undefined, { weekday: "short" }),
  }));
  const days = [...numbers(28).map((i) => ({ value: i + 1, label: `Day ${i + 1}` })), { value: 0, label: "Last day" }];
  const hours = numbers(24).map((value) => ({
    value,
    label: new Date(2023, 0, 1, value).toLocaleTimeString(undefined, { hour: "numeric" }),
  }));
  const minutes = $derived(
    numbers(60)
      .filter((value) => value % 5 === 0 || value === when.minute)
      .map((value) => ({ value, label: String(value).padStart(2, "0") })),
  );

  const times = new Latest<ScheduleTimes>();
  $effect(() => void times.take(backend.PreviewTimes($state.snapshot(when))));
  // A custom expression starts from the plain choice that was on show.
  $effect(() => {
    if (when.repeat !== "custom" && times.value) when.cron = times.value.cron;
  });

  function tick(day: number, on: boolean) {
    when.days = on ? [...when.days, day] : when.days.filter((other) => other !== day);
  }
</script>

<div class="stack tight">
  <div class="choices">
    <Select label="Repeat" options={repeats} bind:value={when.repeat} />
    {#if when.repeat === "custom"}
      <TextField label="Minute, hour, day, month, weekday" mono placeholder="0 9 * * MON" bind:value={when.cron} />
    {:else}
      {#if when.repeat === "monthly"}<Select label="On" options={days} bind:value={when.day} />{/if}
      {#if when.repeat !== "hourly"}<Select label="Hour" options={hours} bind:value={when.hour} />{/if}
      <Select label="Minute" options={minutes} bind:value={when.minute} />
    {/if}
  </div>
  {#if when.repeat === "weekly"}
    <div class="row wrap days" role="group" aria-label="Days of the week">
      {#each weekdays as { day, label } (day)}
        <Checkbox checked={when.days.includes(day)} onchange={(on) => tick(day, on)}>{label}</Checkbox>
      {/each}
    </div>
  {/if}
  {#if times.problem}
    <ProblemNotice problem={times.problem} />
  {:else if times.value}
    <p class="muted small" role="status">Next: {moments(times.value.next)}</p>
  {/if}
</div>

<style>
  .choices {
    display: grid;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    gap: 12px;
  }
  .days {
    gap: 4px 16px;
  }
</style>
