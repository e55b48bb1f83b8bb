<!-- @component Shows what a call, a turn or an undo changed, and undoes what the user leaves ticked. -->
<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import type { undo } from "../backend/api";
  import { backend } from "../backend/backend";
  import { baseOf, entriesOf, type Entry } from "../changes/entries";
  import { parentOf } from "../changes/paths";
  import Button from "../ui/Button.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count } from "../ui/format";
  import Loaded from "../ui/Loaded.svelte";
  import Notice from "../ui/Notice.svelte";
  import Paged from "../ui/Paged.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ChangeRow from "./ChangeRow.svelte";
  import { undos } from "./undos.svelte";

  let { id, onclose }: { id: string; onclose: () => void } = $props();
  /** How many of the restored paths are named. Among them is any copy that was made to keep both. */
  const named = 8;
  const task = new Task();
  /** The entries that the user has unticked. */
  const left = new SvelteSet<Entry>();
  let keepBoth = $state(true);
  let result = $state<undo.Result>();

  async function restore() {
    result = await task.run(() => backend.Undo({ id, skip: [...left].flatMap(({ skips }) => skips), keepBoth }));
    undos.made++;
  }

  function takeBack(undone: string) {
    id = undone;
    result = undefined;
    left.clear();
  }
</script>

<Dialog
  title="Undo these changes"
  description={result ? undefined : "Untick any file that you want to leave as it is."}
  {onclose}
>
  {#if result}
    <Notice tone={result.restored.length ? "ok" : "neutral"} title={result.sentence}>
      {#each result.restored.slice(0, named) as path (path)}<p class="small"><Verbatim text={path} /></p>{/each}
      {#if result.restored.length > named}<p class="small">and {count(result.restored.length - named, "other")}</p>{/if}
    </Notice>
    {#if result.conflicts.length}
      {const entries = $derived(entriesOf(result.conflicts))}
      {const base = $derived(parentOf(baseOf(entries)))}
      <Paged label="Files left as they are" items={entries} key={({ key }) => key}>
        {#snippet children(entry)}<ChangeRow {entry} {base} />{/snippet}
      </Paged>
    {/if}
  {:else}
    <Loaded from={backend.Changes(id)}>
      {#snippet children(changes)}
        {const entries = $derived(entriesOf(changes).sort((a, b) => +!a.changes[0].conflict - +!b.changes[0].conflict))}
        {const base = $derived(parentOf(baseOf(entries)))}
        {#if entries.length}
          <Paged label="Changed files" items={entries} key={({ key }) => key}>
            {#snippet children(entry)}
              <ChangeRow
                {entry}
                {base}
                open={entries.length === 1}
                ontick={(ticked) => (ticked ? left.delete(entry) : left.add(entry))}
              />
            {/snippet}
          </Paged>
        {:else}
          <p class="muted">There is nothing left to undo.</p>
        {/if}
        {#if changes.some(({ conflict }) => conflict)}
          <Checkbox bind:checked={keepBoth}>
            Keep both where a file changed since: restore the old one under another name
          </Checkbox>
        {/if}
      {/snippet}
    </Loaded>
    <ProblemNotice problem={task.problem} />
  {/if}
  {#snippet footer()}
    {#if result}
      {const undone = $derived(result.id)}
      {#if undone}<Button onclick={() => takeBack(undone)}>Take this undo back…</Button>{/if}
      <Button variant="primary" onclick={onclose}>Done</Button>
    {:else}
      <Button onclick={onclose}>Cancel</Button>
      <Button variant="primary" busy={task.busy} onclick={restore}>Undo changes</Button>
    {/if}
  {/snippet}
</Dialog>
