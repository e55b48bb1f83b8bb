<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import ScrollText from "@lucide/svelte/icons/scroll-text";
  import Search from "@lucide/svelte/icons/search";
  import ShieldCheck from "@lucide/svelte/icons/shield-check";
  import type { store } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count } from "../ui/format";
  import Menu from "../ui/Menu.svelte";
  import Notice from "../ui/Notice.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { saveAs } from "../ui/save";
  import Section from "../ui/Section.svelte";
  import { byDay } from "./days";
  import Filters from "./Filters.svelte";
  import RecordRow from "./RecordRow.svelte";
  import { saveCheckpoint } from "./save";
  import { Timeline } from "./timeline.svelte";
  import VerifyDialog from "./VerifyDialog.svelte";

  let filter = $state.raw<store.Filter>({});
  let verifying = $state(false);
  let top = $state<HTMLElement>();
  const timeline = new Timeline(() => filter);
  const filtered = $derived(Object.values(filter).some(Boolean));
  const { unresolved } = $derived(app.overview);

  const exportAs = (format: store.Format) => () =>
    saveAs(`assent-history.${format}`, (path) => backend.ExportHistory(filter, path, format));
  const what = $derived(filtered ? "Matching records" : "All records");
  const exports = $derived([
    { label: `${what} as CSV…`, action: exportAs("csv") },
    { label: `${what} as JSON Lines…`, action: exportAs("jsonl") },
    { label: "A checkpoint…", divided: true, action: saveCheckpoint },
  ]);

  function turn(to: "older" | "newer") {
    timeline[to]();
    top?.focus({ preventScroll: true });
    top?.scrollIntoView({ block: "end" });
  }
</script>

<Page title="History" description="Everything that was done or refused in this workspace, and why.">
  {#snippet actions()}
    <Button icon={ShieldCheck} onclick={() => (verifying = true)}>Verify</Button>
    <Menu label="Export" items={exports}>
      {#snippet trigger(button)}<Button icon={Download} {...button}>Export</Button>{/snippet}
    </Menu>
  {/snippet}
  {#if unresolved && filter.status !== "unknown"}
    <Notice tone="warn" title="Assent cannot tell whether {count(unresolved, 'call')} took effect.">
      <p>The answer was lost, and nothing was sent twice. Check for yourself, then mark what happened.</p>
      {#snippet actions()}<Button small onclick={() => (filter = { status: "unknown" })}>Show</Button>{/snippet}
    </Notice>
  {/if}
  <div tabindex="-1" bind:this={top}><Filters bind:filter /></div>
  <ProblemNotice problem={timeline.page.problem} />
  {#each byDay(timeline.records) as [day, records] (day)}
    <Section title={day}>
      <ul class="list">
        {#each records as record (record.id)}<li><RecordRow {record} /></li>{/each}
      </ul>
    </Section>
  {:else}
    {#if timeline.page.value && filtered}
      <EmptyState icon={Search} title="Nothing matches" description="Try other words, or fewer filters.">
        <Button onclick={() => (filter = {})}>Show everything</Button>
      </EmptyState>
    {:else if timeline.page.value}
      <EmptyState
        icon={ScrollText}
        title="Nothing has happened yet"
        description="Each tool call, review and change of a setting will be listed here, with the reason it was allowed."
      />
    {/if}
  {/each}
  {#if timeline.hasNewer || timeline.hasOlder}
    <nav class="row" aria-label="Pages of history">
      <Button disabled={!timeline.hasNewer} onclick={() => turn("newer")}>Newer</Button>
      <Button disabled={!timeline.hasOlder} onclick={() => turn("older")}>Older</Button>
    </nav>
  {/if}
</Page>
{#if verifying}<VerifyDialog onshow={(id) => (filter = { text: id })} onclose={() => (verifying = false)} />{/if}

<style>
  nav {
    justify-content: space-between;
  }
</style>
