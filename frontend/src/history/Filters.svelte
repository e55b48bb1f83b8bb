<script lang="ts">
  import type { store } from "../backend/api";
  import { app } from "../state/app.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import Select from "../ui/Select.svelte";
  import { statuses } from "../ui/statuses";
  import { midnight } from "./days";
  import { kinds } from "./kinds";

  let { filter = $bindable() }: { filter: store.Filter } = $props();

  const choices = $derived({
    kind: { label: "Kind", any: "Everything", options: Object.entries(kinds).map(([k, { plural }]) => [k, plural]) },
    status: {
      label: "Outcome",
      any: "Any outcome",
      options: Object.entries(statuses).flatMap(([status, { word }]) => (status === "asking" ? [] : [[status, word]])),
    },
    server: { label: "Server", any: "Any server", options: app.overview.servers.map(({ name }) => [name, name]) },
    since: {
      label: "Time",
      any: "Any time",
      options: Object.entries({ Today: 0, "Last 7 days": 6, "Last 30 days": 29 }).map(([label, days]) => [
        midnight(days).toISOString(),
        label,
      ]),
    },
  });
  const keys = ["kind", "status", "server", "since"] as const;

  function set(key: keyof store.Filter, value?: string) {
    filter = { ...filter, [key]: value || undefined };
  }
</script>

<div class="filters" role="search">
  <div class="text">
    <SearchField label="Search history" bind:value={() => filter.text ?? "", (text) => set("text", text)} />
  </div>
  {#each keys as key (key)}
    {const { label, any, options } = $derived(choices[key])}
    <Select
      {label}
      hideLabel
      options={[["", any], ...options].map(([value = "", label = ""]) => ({ value, label }))}
      bind:value={() => filter[key] ?? "", (value) => set(key, value)}
    />
  {/each}
</div>

<style>
  .filters {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(max(125px, 20%), 1fr));
    gap: 8px;
  }
  .text {
    grid-column: 1 / -1;
  }
</style>
