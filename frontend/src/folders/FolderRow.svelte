<script lang="ts">
  import Folder from "@lucide/svelte/icons/folder";
  import FolderLock from "@lucide/svelte/icons/folder-lock";
  import FolderX from "@lucide/svelte/icons/folder-x";
  import X from "@lucide/svelte/icons/x";
  import type { Root } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Badge from "../ui/Badge.svelte";
  import { baseName, count } from "../ui/format";
  import IconButton from "../ui/IconButton.svelte";
  import Item from "../ui/Item.svelte";
  import Spinner from "../ui/Spinner.svelte";
  import Switch from "../ui/Switch.svelte";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import StillReached from "./StillReached.svelte";

  let { root }: { root: Root } = $props();
  const { path, readOnly, missing, servers, preparing } = $derived(root);
  const name = $derived(baseName(path));
  const others = $derived(app.overview.servers.flatMap((s) => (!s.builtIn && servers.includes(s.name) ? s.name : [])));
  let ways = $state<string[]>([]);

  async function remove() {
    const [folder, done] = [path, `Assent can no longer reach ${name}.`];
    ways = await backend.StillReached(folder);
    if (ways.length) return;
    await backend.RemoveRoot(folder);
    toast(done);
  }
</script>

<Item icon={missing ? FolderX : readOnly ? FolderLock : Folder} tone={missing ? "warn" : "accent"} title={name}>
  <p><Verbatim text={path} /></p>
  {#if missing}
    <p>It was moved or deleted, or its drive is not connected. Bring it back, or remove it here.</p>
  {:else if others.length}
    <p>Also given to the {others.length === 1 ? "server" : "servers"} <Verbatim text={others.join(", ")} /></p>
  {/if}
  {#if preparing}
    <p class="row"><Spinner /> Getting ready to undo changes: {count(preparing, "file")} so far</p>
  {/if}
  {#snippet end()}
    {#if missing}
      <Badge tone="warn">Missing</Badge>
    {:else}
      <span class="muted small" aria-hidden="true">Read-only</span>
      <Switch
        label="Read-only: {name}"
        hideLabel
        bind:checked={() => readOnly, (on) => backend.SetRootReadOnly(path, !!on)}
      />
    {/if}
    <IconButton label="Remove {name}" icon={X} onclick={remove} />
  {/snippet}
</Item>

{#if ways.length}<StillReached {root} {ways} onclose={() => (ways = [])} />{/if}
