<!-- @component What a call did to files: the first few of them, or all, and one Undo. -->
<script lang="ts">
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import type { undo } from "../backend/api";
  import { backend } from "../backend/backend";
  import { entriesOf } from "../changes/entries";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import { count, whole } from "../ui/format";
  import { Latest } from "../ui/latest.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import FileRow from "./FileRow.svelte";
  import UndoDialog from "./UndoDialog.svelte";
  import { undos } from "./undos.svelte";

  /** `open` shows each file's diff. */
  let { id, changed, open }: { id: string; changed: number; open: boolean } = $props();

  const listed = new Latest<undo.Change[]>();
  let seen = $state(false);
  let undoing = $state(false);
  let shown = $state(4);
  const changes = $derived(listed.value ?? []);
  // What the user may want to open comes first.
  const entries = $derived(
    entriesOf(changes).sort((a, b) => rank(a.group, a.changes[0].kind) - rank(b.group, b.changes[0].kind)),
  );

  function rank(group: undo.GroupKind | undefined, kind: undo.Kind): number {
    return group ? 4 : { created: 0, changed: 1, moved: 2, deleted: 3 }[kind];
  }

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

{#if open}<ProblemNotice problem={listed.problem} />{/if}
{#if entries.length}
  <ul class="plain" aria-label="Changed files">
    {#each entries.slice(0, shown) as entry (entry.key)}<FileRow {entry} withDiff={open} />{/each}
  </ul>
{/if}
<div class="row small line" {@attach watch}>
  <span class="grow muted">
    {#if entries.length > shown}
      <button type="button" class="link" onclick={() => (shown += 200)}>
        Show more ({whole(entries.length - shown)} left)
      </button>
    {:else if !entries.length}
      Changed {count(changed, "file")}
    {/if}
  </span>
  {#if changes.length && changes.every(({ undone }) => undone)}
    <Badge icon={Undo2}>Undone</Badge>
  {:else if changes.length || !listed.value}
    <Button small icon={Undo2} onclick={() => (undoing = true)}>Undo</Button>
  {:else}
    <span class="muted">No longer kept for undo</span>
  {/if}
</div>

{#if undoing}<UndoDialog {id} onclose={() => (undoing = false)} />{/if}

<style>
  .line {
    min-height: 26px;
    padding-left: 36px;
  }
</style>
