<script lang="ts">
  import SquarePen from "@lucide/svelte/icons/square-pen";
  import { chats } from "../chat/chats.svelte";
  import Badge from "../ui/Badge.svelte";
  import { count } from "../ui/format";
  import IconButton from "../ui/IconButton.svelte";
  import { app } from "./app.svelte";
  import Conversations from "./Conversations.svelte";
  import { places } from "./places";
  import SidebarRow from "./SidebarRow.svelte";
  import WorkspaceSwitcher from "./WorkspaceSwitcher.svelte";
</script>

<aside aria-label="Sidebar">
  <div class="row">
    <div class="grow"><WorkspaceSwitcher /></div>
    <IconButton label="New conversation" icon={SquarePen} onclick={() => chats.open()} />
  </div>
  <Conversations />
  <nav aria-label="Screens">
    {#each places as { screen, label, icon, awaiting } (screen)}
      {const waiting = $derived(awaiting?.(app.overview))}
      <SidebarRow
        {label}
        {icon}
        aria-label={waiting ? `${label} ${waiting}` : label}
        title={waiting ? `${count(waiting, "thing needs", "things need")} your attention` : undefined}
        current={app.screen === screen}
        onclick={() => app.go(screen)}
      >
        {#if waiting}<Badge tone="warn">{waiting}</Badge>{/if}
      </SidebarRow>
    {/each}
  </nav>
</aside>

<style>
  aside {
    display: flex;
    flex-direction: column;
    gap: 8px;
    padding: 10px;
    overflow: auto;
    border-right: 1px solid var(--line);
    background: var(--sidebar);
  }
  nav {
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
</style>
