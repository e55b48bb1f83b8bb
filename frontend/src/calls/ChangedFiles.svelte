<!-- @component What a call did to files: one line with Undo, and when open, each file. -->
<script lang="ts">
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import type { undo } from "../backend/api";
  import { backend } from "../backend/backend";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import { baseName, count } from "../ui/format";
  import { Latest } from "../ui/latest.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ChangeRow, { kinds } from "./ChangeRow.svelte";
  import UndoDialog from "./UndoDialog.svelte";
  import { undos } from "./undos.svelte";

  let { id, changed, open }: { id: string; changed: number; open: boolean } = $props();

  const listed = new Latest<undo.Change[]>();
  let seen = $state(false);
  let undoing = $state(false);
  const changes = $derived(listed.value ?? []);
  const only = $derived(changes.length === 1 ? changes[0] : undefined);

  $effect(() => {
    void undos.made;
    if (seen) void listed.take(backend.Changes(id));
  });

  /** Go reads the files to answer, so a card that nobody scrolls to does not ask. */
  function watch(line: HTMLElement) {
    const sight = new IntersectionObserver((entries) => (seen ||= entries.some((entry) => entry.isIntersecting)));
    sight.observe(line);
    return () => sight.disconnect();
  }
</script>

<div class="row small line" {@attach watch}>
  <span class="grow muted">
    <Verbatim text={only ? `${kinds[only.kind].word} ${baseName(only.path)}` : `Changed ${count(changed, "file")}`} />
  </span>
  {#if changes.length && changes.every(({ undone }) => undone)}
    <Badge icon={Undo2}>Undone</Badge>
  {:else if changes.length || !listed.value}
    <Button small icon={Undo2} onclick={() => (undoing = true)}>Undo</Button>
  {:else}
    <span class="muted">No longer kept for undo</span>
  {/if}
</div>
{#if open}
  <ProblemNotice problem={listed.problem} />
  {#if changes.length}
    <ul class="list" aria-label="Changed files">
      {#each changes as change (change.kind + change.path)}<ChangeRow {change} open={!!only} />{/each}
    </ul>
  {/if}
{/if}

{#if undoing}<UndoDialog {id} onclose={() => (undoing = false)} />{/if}

<style>
  .line {
    min-height: 26px;
    padding-left: 36px;
  }
</style>
