<!-- @component Steps through the versions of a message that was edited or answered afresh. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type * as api from "../backend/api";
  import IconButton from "../ui/IconButton.svelte";
  import type { Chat } from "./chat.svelte";

  let { chat, item }: { chat: Chat; item: api.chat.Item } = $props();
  const { seq, version = 1, versions = 1 } = $derived(item);
  let group: HTMLElement;
  let switching = false;

  async function show(wanted: number) {
    if (switching) return;
    switching = true;
    await chat.showVersion(seq, wanted);
    switching = false;
    // The button that was pressed is disabled at either end, and would take the focus with it.
    if (wanted === 1 || wanted === versions) group?.focus({ preventScroll: true });
  }
</script>

<div class="row muted small" role="group" aria-label="Versions" tabindex="-1" bind:this={group}>
  <IconButton
    label="Previous version"
    icon={ChevronLeft}
    disabled={chat.running || version === 1}
    onclick={() => show(version - 1)}
  />
  <span aria-live="polite">Version {version} of {versions}</span>
  <IconButton
    label="Next version"
    icon={ChevronRight}
    disabled={chat.running || version === versions}
    onclick={() => show(version + 1)}
  />
</div>

<style>
  div {
    justify-content: flex-end;
    gap: 0;
    margin: -4px -4px -8px 0;
    outline: none;
    font-variant-numeric: tabular-nums;
  }
</style>
