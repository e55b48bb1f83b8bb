<script lang="ts">
  import { onDestroy } from "svelte";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { workspaceName } from "../state/names";
  import { onLeaving } from "../ui/leaving";
  import Section from "../ui/Section.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import { toast } from "../ui/toast.svelte";

  const { id, name, instructions = "" } = app.overview.workspace;
  let saved = instructions;
  let text = $state(instructions);

  /** Each saving is a record in History, so it waits for a pause in the typing. */
  const pauseMs = 800;
  let timer: ReturnType<typeof setTimeout>;

  function saveSoon() {
    clearTimeout(timer);
    timer = setTimeout(save, pauseMs);
  }

  async function save() {
    clearTimeout(timer);
    // Go saves to the current workspace, which may no longer be this one.
    if (text === saved || app.overview.workspace.id !== id) return;
    const typed = text;
    await backend.SetInstructions(typed);
    saved = typed;
    toast("Saved the instructions.");
  }

  // A shortcut can leave the screen while the box still has the focus.
  onDestroy(save);
  $effect(() => onLeaving(save));
</script>

<Section
  title="Instructions"
  description="The model reads these in every conversation of the workspace “{workspaceName(name)}”."
>
  <TextArea
    label="Workspace instructions"
    hideLabel
    rows={3}
    placeholder="For example: Answer briefly, in British English. My invoices are in the folder Accounts."
    oninput={saveSoon}
    onblur={save}
    bind:value={text}
  />
</Section>
