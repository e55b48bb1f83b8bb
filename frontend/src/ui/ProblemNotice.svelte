<!-- @component What went wrong and what to do about it. Shows nothing without a problem. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Problem } from "../backend/problem";
  import Notice from "./Notice.svelte";

  let { problem, actions }: { problem?: Problem | null; actions?: Snippet } = $props();
</script>

{#if problem}
  <Notice tone="danger" {actions}>
    <p class="cause">{problem.cause}</p>
    {#if problem.remedy}<p>{problem.remedy}</p>{/if}
  </Notice>
{/if}

<style>
  .cause {
    font-weight: 500;
  }
</style>
