<!-- @component A server in the directory: what it does, who publishes it, and what it needs. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import CircleSlash from "@lucide/svelte/icons/circle-slash";
  import Globe from "@lucide/svelte/icons/globe";
  import Package from "@lucide/svelte/icons/package";
  import ShieldQuestion from "@lucide/svelte/icons/shield-question";
  import type { directory } from "../../backend/api";
  import Badge from "../../ui/Badge.svelte";
  import Item from "../../ui/Item.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";

  let { entry, onpick }: { entry: directory.Entry; onpick: (entry: directory.Entry) => void } = $props();
  const { title, description, publisher, needs, unvetted, unusable } = $derived(entry);
  const icon = $derived(unusable ? CircleSlash : entry.package ? Package : Globe);
</script>

<Item {icon} tone={unvetted ? "neutral" : "accent"} {title} onopen={unusable ? undefined : () => onpick(entry)}>
  <p class="does"><Verbatim text={description} /></p>
  <p><Verbatim text={`By ${publisher}` + (needs.length ? ` · Needs: ${needs.join(", ")}` : "")} /></p>
  {#if unusable}<p><Verbatim text={unusable} /></p>{/if}
  {#snippet end()}
    {#if unvetted}<Badge tone="warn" icon={ShieldQuestion}>Unvetted</Badge>{/if}
    {#if !unusable}<span class="row muted"><ChevronRight size={14} /></span>{/if}
  {/snippet}
</Item>

<style>
  .does {
    color: var(--text);
  }
</style>
