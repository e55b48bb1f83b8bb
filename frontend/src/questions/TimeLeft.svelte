<script lang="ts">
  import Clock from "@lucide/svelte/icons/clock";

  let { until }: { until: string } = $props();
  let now = $state(Date.now());
  const seconds = $derived(Math.max(0, Math.floor((Date.parse(until) - now) / 1000)));

  $effect(() => {
    const timer = setInterval(() => (now = Date.now()), 1000);
    return () => clearInterval(timer);
  });
</script>

<span class="row grow muted small" role="timer" title="If you do not answer in time, nothing is done.">
  <Clock size={13} />{Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")} left
</span>

<style>
  span {
    gap: 5px;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
</style>
