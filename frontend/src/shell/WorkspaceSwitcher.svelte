<script lang="ts">
  import ChevronsUpDown from "@lucide/svelte/icons/chevrons-up-down";
  import Plus from "@lucide/svelte/icons/plus";
  import Trash from "@lucide/svelte/icons/trash";
  import { backend } from "../backend/backend";
  import Confirm from "../ui/Confirm.svelte";
  import Menu from "../ui/Menu.svelte";
  import NameDialog from "../ui/NameDialog.svelte";
  import type { MenuItem } from "../ui/types";
  import { app } from "../state/app.svelte";
  import { workspaceName } from "../state/names";

  let dialog = $state<"add" | "remove">();
  const { workspace, workspaces } = $derived(app.overview);
  const other = $derived(workspaces.find(({ id }) => id !== workspace.id));
  const close = () => (dialog = undefined);

  const items: MenuItem[] = $derived([
    ...workspaces.map(({ id, name }) => ({
      label: workspaceName(name),
      checked: id === workspace.id,
      action: () => app.switchWorkspace(name),
    })),
    { label: "New workspace…", icon: Plus, divided: true, action: () => (dialog = "add") },
    ...(other && workspace.name !== "default"
      ? [{ label: "Remove this workspace…", icon: Trash, danger: true, action: () => (dialog = "remove") }]
      : []),
  ]);

  async function add(name: string) {
    await backend.AddWorkspace(name);
    await app.switchWorkspace(name);
  }

  async function remove() {
    const { name } = workspace;
    if (other) await app.switchWorkspace(other.name);
    await backend.RemoveWorkspace(name);
    await app.refresh();
  }
</script>

<Menu label="Workspaces" {items}>
  {#snippet trigger(button)}
    <button type="button" class="row" aria-label="Workspace: {workspaceName(workspace.name)}" {...button}>
      <img src="/icon.svg" alt="" width="22" height="22" />
      <strong class="truncate">{workspaceName(workspace.name)}</strong>
      <ChevronsUpDown size={13} />
    </button>
  {/snippet}
</Menu>

{#if dialog === "add"}
  <NameDialog
    title="New workspace"
    action="Create"
    hint="A workspace has its own folders, servers, rules and conversations."
    onsave={add}
    onclose={close}
  />
{:else if dialog === "remove"}
  <Confirm title="Remove “{workspace.name}”?" action="Remove" danger onconfirm={remove} onclose={close}>
    <p>
      Its conversations, servers and rules are deleted for good. The files in its folders stay as they are. So does what
      its servers stored, and Assent says where.
    </p>
  </Confirm>
{/if}

<style>
  button {
    max-width: 100%;
    padding: 5px 6px;
    border-radius: 7px;
  }
  button:hover {
    background: var(--hover);
  }
  button :global(svg) {
    color: var(--muted);
  }
</style>
