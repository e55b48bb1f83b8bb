<!-- @component The three limits of a turn. One that is left unset follows `defaults`, or else Settings. -->
<script lang="ts">
  import type { store } from "../backend/api";
  import { compact } from "../ui/format";
  import Select from "../ui/Select.svelte";
  import { dollars, span } from "./budget";

  let { budget = $bindable(), defaults }: { budget?: store.Budget; defaults?: store.Budget } = $props();

  const limits = [
    { key: "tokens", label: "Tokens", word: compact, values: [1e5, 5e5, 1e6, 2e6, 5e6, 1e7, 5e7, 2e8] },
    { key: "seconds", label: "Time", word: span, values: [60, 300, 900, 1800, 3600, 14400, 43200] },
    { key: "dollars", label: "Cost", word: dollars, values: [0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 100] },
  ] as const;

  function options({ key, word, values }: (typeof limits)[number]) {
    const usual = defaults?.[key];
    const unset = !defaults ? "As in Settings" : usual ? `${word(usual)} (default)` : "No limit";
    const all = [...new Set([0, ...values, budget?.[key] ?? 0])].sort((a, b) => a - b);
    return all.map((value) => ({ value, label: value ? word(value) : unset }));
  }
</script>

<div class="limits">
  {#each limits as limit (limit.key)}
    <Select
      label={limit.label}
      options={options(limit)}
      bind:value={() => budget?.[limit.key] ?? 0, (value) => (budget = { ...budget, [limit.key]: value })}
    />
  {/each}
</div>

<style>
  .limits {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(130px, 1fr));
    gap: 12px;
  }
</style>
