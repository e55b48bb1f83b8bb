<!-- @component What a model costs, which lets a budget limit that. -->
<script lang="ts">
  import type { store } from "../backend/api";
  import TextField from "../ui/TextField.svelte";

  let { price = $bindable() }: { price: store.Price | undefined } = $props();
  const parts = [
    { key: "input", label: "Input price" },
    { key: "cached", label: "Cached input price" },
    { key: "output", label: "Output price" },
  ] as const;
  const amount = (text = "") => Number(text.replace(",", ".")) || undefined;
  /** What was typed, which may be no number yet, as "0." is. */
  const typed = $state<Record<string, string | undefined>>({});
</script>

<div class="prices">
  {#each parts as { key, label } (key)}
    <TextField
      {label}
      inputmode="decimal"
      pattern="[0-9]*[.,]?[0-9]*"
      bind:value={
        () => (amount(typed[key]) === price?.[key] ? typed[key] : price?.[key]?.toString()) ?? "",
        (text) => ((typed[key] = text), (price = { ...price, [key]: amount(text) }))
      }
    />
  {/each}
</div>
<p class="muted small">In US dollars for a million tokens. With prices, a budget can limit the cost.</p>

<style>
  .prices {
    display: grid;
    grid-template-columns: repeat(3, 1fr);
    gap: 12px;
    margin: 12px 0 4px;
  }
</style>
