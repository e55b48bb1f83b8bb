<script lang="ts">
  import type { store } from "../backend/api";
  import Button from "../ui/Button.svelte";
  import { duration, whole } from "../ui/format";
  import Verbatim from "../ui/Verbatim.svelte";
  import { share, sum } from "./series";

  let { tools }: { tools: store.ToolStats[] } = $props();
  let shown = $state(10);
  const servers = $derived(
    [...new Set(tools.map(({ server }) => server))].map((name) => ({
      name,
      rows: tools.filter(({ server }) => server === name),
    })),
  );
  const time = (ms: number) => (ms ? duration(ms) : "–");
</script>

{#snippet counts(rows: store.ToolStats[])}
  {const calls = $derived(sum(rows, (row) => row.calls))}
  <td>{whole(calls)}</td>
  {#each ["asked", "denied", "errors"] as const as key (key)}
    <td>
      {share(
        sum(rows, (row) => row[key]),
        calls,
      )}
    </td>
  {/each}
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="card" role="group" aria-label="Figures by tool" tabindex="0">
  <table class="small">
    <thead class="muted">
      <tr>
        {#each ["Tool", "Calls", "Asked", "Denied", "Errors", "Typical", "Slowest 5%"] as heading (heading)}
          <th scope="col">{heading}</th>
        {/each}
      </tr>
    </thead>
    {#each servers as { name, rows } (name)}
      <tbody>
        <tr class="server">
          <th scope="rowgroup"><Verbatim text={name || "No such server"} /></th>
          {@render counts(rows)}
          <td colspan="2"></td>
        </tr>
        {#each rows.slice(0, shown) as row (row.tool)}
          <tr>
            <th scope="row"><Verbatim text={row.tool} /></th>
            {@render counts([row])}
            <td>{time(row.medianMs)}</td>
            <td>{time(row.p95Ms)}</td>
          </tr>
        {/each}
      </tbody>
    {/each}
  </table>
</div>
{#if servers.some(({ rows }) => rows.length > shown)}
  <div><Button small onclick={() => (shown *= 4)}>Show more tools</Button></div>
{/if}

<style>
  .card {
    padding: 4px 14px 6px;
    overflow-x: auto;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 5px 0 5px 12px;
    font-weight: inherit;
    text-align: right;
    white-space: nowrap;
  }
  th:first-child {
    min-width: 130px;
    padding-left: 0;
    text-align: left;
  }
  .server {
    border-top: 1px solid var(--line);
    font-weight: 600;
  }
  th[scope="row"] {
    padding-left: 12px;
  }
</style>
