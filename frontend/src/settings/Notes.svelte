<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import Plus from "@lucide/svelte/icons/plus";
  import Trash from "@lucide/svelte/icons/trash";
  import type { Note } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import { workspaceName } from "../state/names";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import { dateTime } from "../ui/format";
  import IconButton from "../ui/IconButton.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import TextField from "../ui/TextField.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  const workspace = $derived(workspaceName(app.overview.workspace.name));
  const notes = live(() => backend.Notes());
  /** The note being written. A new one has no id. */
  let editing = $state<{ id?: string; text: string }>();
  let deleting = $state.raw<Note>();

  const origin = ({ source, created, edited }: Note) =>
    `${source}, ${dateTime(created)}${edited ? `. Edited ${dateTime(edited)}` : ""}`;
  const save = ({ id, text }: { id?: string; text: string }) =>
    id ? backend.EditNote(id, text) : backend.AddNote(text);
</script>

<Section
  title="Notes"
  description="What the model remembers in the workspace “{workspace}”. It asks you before it adds one."
>
  {#snippet actions()}<Button small icon={Plus} onclick={() => (editing = { text: "" })}>Add a note…</Button>{/snippet}
  <ProblemNotice problem={notes.problem} />
  {#if notes.value?.length}
    <ul class="list" aria-label="Notes">
      {#each notes.value as note (note.id)}
        <li class="row">
          <div class="grow">
            <p><Verbatim text={note.text} /></p>
            <p class="muted small"><Verbatim text={origin(note)} /></p>
          </div>
          <IconButton
            label="Edit the note: {note.text}"
            icon={Pencil}
            onclick={() => (editing = { id: note.id, text: note.text })}
          />
          <IconButton label="Delete the note: {note.text}" icon={Trash} onclick={() => (deleting = note)} />
        </li>
      {/each}
    </ul>
  {:else if notes.value}
    <ul class="list"><li class="muted">No notes yet. In a conversation, try “Remember that I am vegetarian.”</li></ul>
  {/if}
</Section>

{#if editing}
  {const note = $derived(editing)}
  <Confirm
    title={note.id ? "Edit the note" : "Add a note"}
    action="Save"
    size="medium"
    disabled={!note.text.trim()}
    onconfirm={() => save(note)}
    onclose={() => (editing = undefined)}
  >
    <TextField label="Note" hint="One line, of up to 300 characters." autofocus bind:value={editing.text} />
  </Confirm>
{/if}

{#if deleting}
  {const note = $derived(deleting)}
  <Confirm
    title="Delete this note?"
    action="Delete"
    danger
    onconfirm={() => backend.DeleteNote(note.id)}
    onclose={() => (deleting = undefined)}
  >
    <p><Verbatim text={note.text} /></p>
  </Confirm>
{/if}
