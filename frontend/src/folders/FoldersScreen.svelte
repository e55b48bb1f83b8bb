<script lang="ts">
  import Folder from "@lucide/svelte/icons/folder";
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import { backend, onEvent } from "../backend/backend";
  import AgentsOffer from "../skills/AgentsOffer.svelte";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import FolderRow from "./FolderRow.svelte";

  const { roots } = $derived(app.overview);
  const task = new Task();

  async function add(paths: string[]) {
    for (const path of paths.filter(Boolean)) await backend.AddRoot(path, false);
  }

  $effect(() => onEvent("drop", ({ paths = [] }) => task.run(() => add(paths))));
</script>

{#snippet pick()}
  <Button variant="primary" icon={FolderPlus} onclick={() => task.run(async () => add([await backend.PickFolder()]))}>
    Add a folder…
  </Button>
{/snippet}

<Page
  title="Folders"
  description="Assent can read these folders, and asks before it changes anything in them."
  actions={roots.length ? pick : undefined}
>
  <ProblemNotice problem={task.problem} />
  <AgentsOffer />
  {#if roots.length}
    <ul class="list" aria-label="Folders">
      {#each roots as root (root.path)}<li><FolderRow {root} /></li>{/each}
    </ul>
    <p class="muted small">
      You can also drop a folder on this window. Removing one takes effect at once, and leaves its files as they are.
    </p>
  {:else}
    <EmptyState
      icon={Folder}
      title="No folders yet"
      description="Assent cannot see any of your files. Pick a folder for it to work in, or drop one on this window."
    >
      {@render pick()}
    </EmptyState>
  {/if}
</Page>
