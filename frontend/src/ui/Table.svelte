<!-- @component Rows of someone else's text. A long table is laid out a page at a time, and says how much is left. -->
<script lang="ts">
  import Button from "./Button.svelte";
  import { count } from "./format";
  import Verbatim from "./Verbatim.svelte";

  let { label, columns = [], rows }: { label: string; columns?: string[]; rows: string[][] } = $props();
  let shown = $state(200);
</script>

<div class="stack tight">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="box" role="group" aria-label={label} tabindex="0">
    <table class="small">
      {#if columns.length}
        <thead>
          <tr>
            {#each columns as column, index (index)}<th scope="col"><Verbatim text={column} /></th>{/each}
          </tr>
        </thead>
      {/if}
      <tbody>
        {#each rows.slice(0, shown) as row, index (index)}
          <tr>
            {#each row as cell, index (index)}<td><Verbatim text={cell} /></td>{/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if rows.length > shown}
    <div><Button small onclick={() => (shown *= 4)}>Show more ({count(rows.length - shown, "row")} left)</Button></div>
  {/if}
</div>

<style>
  .box {
    max-height: 320px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius-sm);
  }
  table {
    width: 100%;
    border-spacing: 0;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    min-width: 72px;
    padding: 4px 10px;
    text-align: left;
    vertical-align: top;
  }
  th {
    position: sticky;
    top: 0;
    border-bottom: 1px solid var(--line);
    background: var(--sunken);
    font-weight: 600;
  }
  tr + tr td {
    border-top: 1px solid var(--line);
  }
</style>
