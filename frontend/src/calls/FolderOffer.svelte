<!-- @component Offers a server the folder that a blocked call needed. The review that it opens decides. -->
<script lang="ts">
  import type { result } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { folderOffer } from "../state/folderOffer.svelte";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import { baseName } from "../ui/format";

  let { call }: { call: result.Card } = $props();
  const wanted = live(() => backend.FolderFor(call.id));

  function offer(folder: string) {
    app.runningByHand = false;
    folderOffer.pending = { server: call.server, folder };
    app.go("servers", call.server);
  }
</script>

{#if wanted.value}
  {const folder = $derived(wanted.value)}
  <div><Button small onclick={() => offer(folder)}>Give it the folder {baseName(folder)}…</Button></div>
{/if}

<style>
  div {
    padding: 0 10px 10px 46px;
  }
</style>
