<!-- @component A file that a call changed, with the ways to get to it. -->
<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import { backend } from "../backend/backend";
  import type { Entry } from "../changes/entries";
  import { groups, iconOf } from "../changes/looks";
  import { openFile } from "../changes/open";
  import { parentOf } from "../changes/paths";
  import Button from "../ui/Button.svelte";
  import Diff from "../ui/Diff.svelte";
  import { baseName } from "../ui/format";
  import IconButton from "../ui/IconButton.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { kinds } from "./ChangeRow.svelte";

  let { entry, withDiff }: { entry: Entry; withDiff: boolean } = $props();
  const { path, group, changes } = $derived(entry);
  const { kind, from = "", folder, diff, undone } = $derived(changes[0]);
  const name = $derived(baseName(path));
  const Glyph = $derived(iconOf(entry));
  const isThere = $derived(!group && kind !== "deleted" && (!undone || kind === "changed"));

  const fate = $derived.by(() => {
    if (undone) return "Undone";
    if (group) return groups[group].word;
    if (kind !== "moved") return kinds[kind].word;
    return parentOf(from) === parentOf(path) ? `Was ${baseName(from)}` : `Moved to ${baseName(parentOf(path))}`;
  });
</script>

<li>
  <div class="row small">
    <Glyph size={15} strokeWidth={1.75} />
    <span class="grow" title={path}><Verbatim text={name} /> <span class="muted"><Verbatim text={fate} /></span></span>
    {#if isThere}
      {#if !folder}<Button small variant="ghost" aria-label="Open {name}" onclick={() => openFile(path)}>
          Open
        </Button>{/if}
      <IconButton label="Show {name} in its folder" icon={FolderOpen} onclick={() => backend.ShowInFolder(path)} />
    {/if}
  </div>
  {#if withDiff && diff && !group}<Diff unified={diff} />{/if}
</li>

<style>
  .row {
    gap: 2px;
    min-height: 28px;
  }
  .row > :global(svg) {
    margin: 0 14px 0 5px;
    color: var(--muted);
  }
  .muted {
    margin-left: 6px;
  }
</style>
