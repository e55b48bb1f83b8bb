<script lang="ts">
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import type { store } from "../backend/api";
  import { backend } from "../backend/backend";
  import Resolve from "../calls/Resolve.svelte";
  import UndoDialog from "../calls/UndoDialog.svelte";
  import { chats } from "../chat/chats.svelte";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import { workspaceName } from "../state/names";
  import Button from "../ui/Button.svelte";
  import { classOf } from "../ui/classes";
  import Disclosure from "../ui/Disclosure.svelte";
  import Facts from "../ui/Facts.svelte";
  import { duration } from "../ui/format";
  import Loaded from "../ui/Loaded.svelte";
  import Notice from "../ui/Notice.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { record }: { record: store.Record } = $props();
  const { id, kind, status = "", why, warnings = [], result, erased, waitMs, runMs } = $derived(record);
  // A call that failed before it was sent has the cause both as its reason and as its result.
  const refused = $derived(
    ["invalid", "blocked", "denied", "expired", "waiting", "cancelled"].includes(status) ||
      (status === "failed" && why === result),
  );
  const conversation = $derived(app.conversations.find((each) => each.id === record.conversation));
  const changes = live(async () => (kind === "call" || kind === "undo" ? backend.Changes(id) : []), ["history"]);
  // A search for a record's id also finds one of another workspace.
  const elsewhere = $derived(
    app.overview.workspaces.find(({ id }) => id === record.workspace && id !== app.overview.workspace.id),
  );
  let undoing = $state(false);
</script>

<div class="stack detail">
  {#if why}
    <div>
      {#if kind === "call"}<h3 class="small">{refused ? "Why did this not run?" : "Why was this allowed?"}</h3>{/if}
      <p><Verbatim text={why} /></p>
    </div>
  {/if}
  {#each warnings as warning, index (index)}<Notice tone="warn"><Verbatim text={warning} /></Notice>{/each}
  {#if status === "unknown"}<Resolve {id} />{/if}
  {#if erased}<p class="muted">
      The content of this record was erased. It still counts when the history is verified.
    </p>{/if}
  <!-- What a refused call has as its result is what the model was told. -->
  {#if result && !refused}<TextBlock label="Result" text={result} />{/if}
  {#if changes.value?.length || conversation || result}
    <div class="row wrap">
      {#if changes.value?.length}
        <Button small icon={Undo2} onclick={() => (undoing = true)}>Undo changes…</Button>
      {/if}
      {#if kind === "call" && result && !refused}<Button small onclick={() => (app.source = { call: id })}>
          Whole result
        </Button>{/if}
      {#if conversation}<Button small onclick={() => chats.open(conversation.id)}>Open the conversation</Button>{/if}
    </div>
  {/if}
  <div class="stack tight">
    {#if record.arguments}
      {const label = $derived(kind === "call" ? "Arguments" : "What was recorded")}
      <Disclosure {label}><TextBlock {label} text={record.arguments} /></Disclosure>
    {/if}
    {#if kind === "call" && !erased}
      <Disclosure label="Reveal the original proposal, with nothing hidden">
        <Loaded from={backend.Proposal(id)}>
          {#snippet children(text)}<TextBlock label="Original proposal" {text} />{/snippet}
        </Loaded>
      </Disclosure>
    {/if}
    <Disclosure label="Technical details">
      <Facts
        facts={{
          Time: new Date(record.time).toLocaleString(),
          Class: record.class && classOf(record.class, record.serverId).meaning,
          "Waited for you": !!waitMs && duration(waitMs),
          "Ran for": !!runMs && duration(runMs),
          Workspace: elsewhere && workspaceName(elsewhere.name),
          Record: id,
          Rule: record.rule,
          Digest: record.digest,
        }}
      />
    </Disclosure>
  </div>
</div>
{#if undoing}<UndoDialog {id} onclose={() => (undoing = false)} />{/if}

<style>
  .detail {
    gap: 12px;
    padding: 12px 0 4px min(42px, 4.7vw);
  }
</style>
