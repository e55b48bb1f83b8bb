<!-- @component What a new conversation shows: a few things to ask, or what is still to set up. -->
<script lang="ts">
  import Cpu from "@lucide/svelte/icons/cpu";
  import FileText from "@lucide/svelte/icons/file-text";
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import FolderTree from "@lucide/svelte/icons/folder-tree";
  import Plug from "@lucide/svelte/icons/plug";
  import Wrench from "@lucide/svelte/icons/wrench";
  import { app } from "../state/app.svelte";
  import { baseName } from "../ui/format";
  import type { Chat } from "./chat.svelte";

  let { chat }: { chat: Chat } = $props();
  const { models, roots } = $derived(app.overview);
  const offersAgents = $derived(app.overview.skills.offered.length > 0);

  const ask = (label: string, icon: typeof Cpu) => ({ label, icon, action: () => chat.propose(label) });
  const addServer = { label: "Connect a server for more tools", icon: Plug, action: () => app.go("servers") };
  const addFolder = { label: "Pick a folder to work in", icon: FolderPlus, action: () => app.go("folders") };

  const starts = $derived.by(() => {
    if (!models.length)
      return [
        { label: "Add a model", icon: Cpu, action: () => (app.addingModel = true) },
        { label: "Run a tool by hand", icon: Wrench, action: () => (app.runningByHand = true) },
        roots.length ? addServer : addFolder,
      ];
    if (!roots.length) return [addFolder, addServer];
    return [
      ask("What files are in my workspace? Summarise them into SUMMARY.md.", FileText),
      ask("Suggest a tidier way to organise my files.", FolderTree),
      addServer,
    ];
  });

  const folders = $derived(
    roots.length > 2 ? `your ${roots.length} folders` : roots.map(({ path }) => baseName(path)).join(" and "),
  );
</script>

<div class="opening">
  <div class="stack">
    <div class="stack tight">
      <h1>{models.length ? "What shall we do?" : "No model yet"}</h1>
      <p class="muted">
        {#if !models.length}
          Add one to start a conversation. Until then, you can run tools yourself.
        {:else if roots.length}
          Assent can read {folders}. It changes nothing without your agreement.
        {:else}
          Ask anything. With a folder or a server, Assent can also act for you.
        {/if}
      </p>
    </div>
    {#if offersAgents}
      {#await import("../skills/AgentsOffer.svelte") then { default: AgentsOffer }}<AgentsOffer />{/await}
    {/if}
    <div class="list">
      {#each starts as { label, icon: Glyph, action } (label)}
        <button type="button" class="row" onclick={action}><Glyph size={16} strokeWidth={1.75} />{label}</button>
      {/each}
    </div>
  </div>
</div>

<style>
  .opening {
    display: flex;
    height: 100%;
    padding: 24px;
    overflow: auto;
  }
  .opening > div {
    gap: 22px;
    width: 520px;
    margin: auto;
  }
  h1 {
    font-size: 24px;
    letter-spacing: -0.02em;
  }
  .list {
    overflow: hidden;
  }
  button {
    gap: 11px;
    width: 100%;
    outline-offset: -3px;
  }
  button:hover {
    background: var(--hover);
  }
  button :global(svg) {
    color: var(--accent);
  }
</style>
