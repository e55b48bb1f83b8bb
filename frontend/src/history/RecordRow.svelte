<script lang="ts">
  import type { store } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import { classOf } from "../ui/classes";
  import { clock } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import StatusBadge from "../ui/StatusBadge.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { kinds } from "./kinds";
  import RecordDetail from "./RecordDetail.svelte";

  let { record }: { record: store.Record } = $props();
  const { kind, server, tool, summary, why, status, resolution, time, erased } = $derived(record);
  const risk = $derived(kind === "call" && record.class ? classOf(record.class, record.serverId) : undefined);
  let open = $state(false);
</script>

<Item
  icon={risk?.icon ?? kinds[kind].icon}
  tone={risk?.tone}
  title={summary || tool || (erased ? "Erased" : kinds[kind].plural)}
  expanded={open}
  onopen={() => (open = !open)}
>
  <Verbatim text={[server, tool, !open && why].filter(Boolean).join(" · ")} />
  {#snippet end()}
    {#if resolution}
      <Badge>{resolution === "happened" ? "Happened" : "Did not happen"}</Badge>
    {:else if status}
      <StatusBadge value={status} />
    {/if}
    <time class="muted small" datetime={time}>
      {clock(time)}
    </time>
  {/snippet}
</Item>
{#if open}<RecordDetail {record} />{/if}

<style>
  time {
    flex: none;
    font-variant-numeric: tabular-nums;
  }
</style>
