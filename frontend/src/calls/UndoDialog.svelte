<!-- @component Shows what a call, a turn or an undo changed, and undoes what the user leaves ticked. -->
<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import type { undo } from "../backend/api";
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count } from "../ui/format";
  import Loaded from "../ui/Loaded.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ChangeRow from "./ChangeRow.svelte";
  import { undos } from "./undos.svelte";

  let { id, onclose }: { id: string; onclose: () => void } = $props();
  /** How many of the restored paths are named. Among them is any copy that was made to keep both. */
  const named = 20;
  const task = new Task();
  const skip = new SvelteSet<string>();
  let keepBoth = $state(true);
  let result = $state<undo.Result>();

  async function restore() {
    result = await task.run(() => backend.Undo({ id, skip: [...skip], keepBoth }));
    undos.made++;
  }

  function takeBack(undone: string) {
    id = undone;
    result = undefined;
    skip.clear();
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
      <ul class="list" aria-label="Files left as they are">
        {#each result.conflicts as change (change.kind + change.path)}<ChangeRow {change} />{/each}
      </ul>
    {/if}
  {:else}
    <Loaded from={backend.Changes(id)}>
      {#snippet children(changes)}
        <ul class="list" aria-label="Changed files">
          {#each changes as change (change.kind + change.path)}
            <ChangeRow
              {change}
              open={changes.length === 1}
              ontick={(ticked) => (ticked ? skip.delete(change.path) : skip.add(change.path))}
            />
          {:else}
            <li class="muted">There is nothing left to undo.</li>
          {/each}
        </ul>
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
