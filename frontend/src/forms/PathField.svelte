<!-- @component A field for a path, which can also be picked. -->
<script lang="ts">
  import File from "@lucide/svelte/icons/file";
  import FilePlus from "@lucide/svelte/icons/file-plus";
  import Folder from "@lucide/svelte/icons/folder";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import Field from "../ui/Field.svelte";
  import Menu from "../ui/Menu.svelte";

  let { label, hint, value = $bindable() }: { label: string; hint?: string; value: string } = $props();

  const take = (pick: () => Promise<string>) => async () => (value = (await pick()) || value);
  const items = $derived([
    ...app.overview.roots.map(({ path }) => ({ label: path, icon: Folder, action: () => (value = path) })),
    { label: "A file…", icon: File, divided: true, action: take(() => backend.PickFile("Choose a file")) },
    { label: "A new file…", icon: FilePlus, action: take(() => backend.PickSaveFile("Untitled.txt")) },
    { label: "A folder…", icon: Folder, action: take(backend.PickFolder) },
  ]);
</script>

<Field {label} {hint}>
  {#snippet children(control)}
    <div class="row">
      <input class="input grow" spellcheck="false" bind:value {...control} />
      <Menu label="Places" {items}>
        {#snippet trigger(button)}<Button aria-label="Choose {label}" {...button}>Choose</Button>{/snippet}
      </Menu>
    </div>
  {/snippet}
</Field>
