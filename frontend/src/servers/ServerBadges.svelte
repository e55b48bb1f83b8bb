<script lang="ts">
  import FolderX from "@lucide/svelte/icons/folder-x";
  import ShieldOff from "@lucide/svelte/icons/shield-off";
  import type { ServerRow } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import { stateOf } from "./states";

  let { server }: { server: ServerRow } = $props();
  const { word, icon, tone } = $derived(stateOf(server));
</script>

{#if server.unconfined}
  <Badge tone="warn" icon={ShieldOff} title="It can reach anything that you can">Unconfined</Badge>
{/if}
{#if server.missingFolders?.length}<Badge tone="warn" icon={FolderX}>Folder missing</Badge>{/if}
<Badge {tone} {icon}>{word}</Badge>
