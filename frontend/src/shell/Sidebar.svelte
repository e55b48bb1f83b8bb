<script lang="ts">
  import SquarePen from "@lucide/svelte/icons/square-pen";
  import { chats } from "../chat/chats.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import Conversations from "./Conversations.svelte";
  import Places from "./Places.svelte";
  import WorkspaceSwitcher from "./WorkspaceSwitcher.svelte";
</script>

<aside aria-label="Sidebar">
  <div class="row">
    <div class="grow"><WorkspaceSwitcher /></div>
    <IconButton label="New conversation" icon={SquarePen} onclick={() => chats.open()} />
  </div>
  <Conversations />
  <Places />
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
</style>
