<script lang="ts">
  import Eye from "@lucide/svelte/icons/eye";
  import Folder from "@lucide/svelte/icons/folder";
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import Hand from "@lucide/svelte/icons/hand";
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import X from "@lucide/svelte/icons/x";
  import { backend, onEvent } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";

  let { onnext }: { onnext: () => void } = $props();
  const task = new Task();
  const { roots } = $derived(app.overview);

  async function add(paths: string[]) {
    if (!paths[0]) return;
    for (const path of paths) await backend.AddRoot(path, false);
    await app.refresh();
    onnext();
  }

  $effect(() => onEvent("drop", ({ paths = [] }) => task.run(() => add(paths))));
</script>

<ul class="plain stack promises">
  <li class="row"><Eye size={16} />Assent can read this folder, and no other.</li>
  <li class="row"><Hand size={16} />It asks before it changes anything.</li>
  <li class="row"><Undo2 size={16} />You can undo changes to your files.</li>
</ul>
{#if roots.length}
  <ul class="list" aria-label="Folders">
    {#each roots as { path } (path)}
      <li class="row">
        <Folder size={16} /><span class="grow truncate" title={path}>{path}</span>
        <IconButton label="Remove {path}" icon={X} onclick={() => task.run(() => backend.RemoveRoot(path))} />
      </li>
    {/each}
  </ul>
{/if}
<div class="drop">
  <Button
    variant={roots.length ? "secondary" : "primary"}
    icon={FolderPlus}
    onclick={() => task.run(async () => add([await backend.PickFolder()]))}
  >
    Choose a folder…
  </Button>
  <p class="muted small">or drop one on this window</p>
</div>
<ProblemNotice problem={task.problem} />
<div class="next">
  <Button variant={roots.length ? "primary" : "ghost"} onclick={onnext}>
    {roots.length ? "Continue" : "Skip for now"}
  </Button>
</div>

<style>
  .promises {
    gap: 8px;
  }
  .promises li {
    gap: 10px;
  }
  .promises :global(svg) {
    color: var(--accent);
  }
  .drop {
    display: grid;
    justify-items: center;
    gap: 8px;
    margin-top: 8px;
    padding: 44px 16px 38px;
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius-lg);
  }
  .next {
    align-self: flex-end;
  }
</style>
