<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import CirclePause from "@lucide/svelte/icons/circle-pause";
  import Hand from "@lucide/svelte/icons/hand";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Trash from "@lucide/svelte/icons/trash";
  import type { chat, store } from "../backend/api";
  import { backend } from "../backend/backend";
  import { chats, titleOf } from "../chat/chats.svelte";
  import { questions } from "../questions/questions.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Menu from "../ui/Menu.svelte";
  import NameDialog from "../ui/NameDialog.svelte";
  import Spinner from "../ui/Spinner.svelte";
  import { saveAs } from "../ui/save";
  import { app } from "../state/app.svelte";
  import SidebarRow from "./SidebarRow.svelte";

  interface Props {
    conversation: store.Conversation;
    /** Where a search found its words. */
    match?: store.Match;
    mark?: chat.Mark;
  }

  let { conversation, match, mark }: Props = $props();
  let dialog = $state<"rename" | "delete">();
  const { id } = $derived(conversation);
  const title = $derived(titleOf(id));
  const close = () => (dialog = undefined);

  const items = [
    { label: "Rename…", icon: Pencil, action: () => (dialog = "rename") },
    { label: "Export as Markdown…", icon: Download, action: () => exportAs("markdown", "md") },
    { label: "Export as JSON…", icon: Download, action: () => exportAs("json", "json") },
    { label: "Delete…", icon: Trash, danger: true, divided: true, action: () => (dialog = "delete") },
  ];

  function exportAs(format: chat.Format, extension: string) {
    const name = `${title.replace(/[^\p{L}\p{N}]+/gu, " ").trim()}.${extension}`;
    return saveAs(name, (path) => backend.ExportConversation(id, path, format));
  }

  async function rename(title: string) {
    await backend.UpdateConversation({ ...conversation, title });
    await app.refresh(["conversations"], id);
  }
</script>

<div class="conversation">
  <SidebarRow
    label={title}
    {title}
    detail={match?.snippet === title ? undefined : match?.snippet}
    current={app.screen === "chat" && chats.current?.id === id}
    onclick={() => chats.open(id, match?.seq)}
  >
    {#if questions.of(id)}
      <span class="waits" role="img" aria-label="Waiting for you" title="Waiting for you"><Hand size={14} /></span>
    {:else if mark === "running" || app.overview.running.includes(id)}
      <span class="mark" role="img" aria-label="Running" title="Running"><Spinner /></span>
    {:else if mark === "paused"}
      <span class="mark" role="img" aria-label="Paused" title="Paused before it finished">
        <CirclePause size={14} />
      </span>
    {/if}
  </SidebarRow>
  <div class="more"><Menu label="Options for {title}" {items} /></div>
</div>

{#if dialog === "rename"}
  <NameDialog title="Rename conversation" action="Rename" name={conversation.title} onsave={rename} onclose={close} />
{:else if dialog === "delete"}
  <Confirm title="Delete “{title}”?" action="Delete" danger onconfirm={() => chats.remove(id)} onclose={close}>
    <p>Its messages, results and undo copies are erased for good. History still shows which tools ran.</p>
  </Confirm>
{/if}

<style>
  .conversation {
    position: relative;
  }
  .mark {
    display: flex;
    color: var(--muted);
  }
  .waits {
    display: flex;
    color: var(--accent);
  }
  .more {
    position: absolute;
    top: 1px;
    right: 1px;
    display: flex;
    opacity: 0;
  }
  .conversation:is(:hover, :focus-within) {
    --row-end: 30px;
  }
  .conversation:is(:hover, :focus-within) .more {
    opacity: 1;
  }
</style>
