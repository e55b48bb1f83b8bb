<!-- @component Labelled values, side by side. One without a value is left out. -->
<script lang="ts">
  import Verbatim from "./Verbatim.svelte";

  let { facts }: { facts: Record<string, string | false | undefined> } = $props();
</script>

<dl class="small">
  {#each Object.entries(facts) as [label, value] (label)}
    {#if value}
      <dt class="muted">{label}</dt>
      <dd><Verbatim text={value} /></dd>
    {/if}
  {/each}
</dl>

<style>
  dl:not(:has(dt)) {
    display: none;
  }
  dl {
    display: grid;
    grid-template-columns: fit-content(45%) minmax(0, 1fr);
    gap: 3px 18px;
  }
</style>
