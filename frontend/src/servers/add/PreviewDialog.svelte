<!-- @component What an import would add, for the user to settle. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { directory, ImportPreview } from "../../backend/api";
  import { backend } from "../../backend/backend";
  import { app } from "../../state/app.svelte";
  import Button from "../../ui/Button.svelte";
  import Dialog from "../../ui/Dialog.svelte";
  import { count } from "../../ui/format";
  import Notice from "../../ui/Notice.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import { Task } from "../../ui/task.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import About from "./About.svelte";
  import Candidate, { type Draft } from "./Candidate.svelte";

  interface Props {
    preview: ImportPreview;
    /** The directory's entry, where the one candidate is from there. */
    entry?: directory.Entry;
    /** Gets the names of the added servers that are switched on. */
    onadded: (names: string[]) => void;
    onback: () => void;
    onclose: () => void;
  }

  let { preview, entry, onadded, onback, onclose }: Props = $props();
  const task = new Task();
  const drafts: Draft[] = $state(
    untrack(() => preview.candidates).map((candidate) => ({
      candidate,
      wanted: true,
      useNative: !!candidate.native,
      answers: Object.fromEntries((candidate.inputs ?? []).map((input) => [input.key, input.default ?? ""])),
    })),
  );
  const wanted = $derived(drafts.filter((draft) => draft.wanted));

  async function add() {
    await backend.Import(wanted.map(({ candidate, answers, useNative }) => ({ candidate, answers, useNative })));
    await app.refresh();
    onadded(wanted.filter(({ candidate }) => !candidate.off).map(({ candidate }) => candidate.name));
  }
</script>

<Dialog
  title={entry && !entry.unvetted
    ? `Add ${entry.title}?`
    : drafts.length === 1
      ? "Add this server?"
      : `Found ${count(drafts.length, "server")}`}
  description="Nothing starts until you have reviewed it."
  onsubmit={() => task.run(add)}
  {onclose}
>
  {#if entry}<About {entry} />{/if}
  {#if preview.notes?.length}
    <Notice>
      {#each preview.notes as note, index (index)}<p><Verbatim text={note} /></p>{/each}
    </Notice>
  {/if}
  {#each drafts, index (index)}
    <Candidate bind:draft={drafts[index] as Draft} optional={drafts.length > 1} />
  {/each}
  {#if task.problem}
    <div {@attach (notice) => notice.scrollIntoView()}><ProblemNotice problem={task.problem} /></div>
  {/if}
  {#snippet footer()}
    <Button onclick={onback}>Back</Button>
    <Button type="submit" variant="primary" busy={task.busy} disabled={!wanted.length}>
      {wanted.length > 1 ? `Add ${count(wanted.length, "server")}` : "Add and review"}
    </Button>
  {/snippet}
</Dialog>
