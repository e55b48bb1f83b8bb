<script lang="ts">
  import type { undo } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Diff from "../ui/Diff.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { baseName } from "../ui/format";
  import Verbatim from "../ui/Verbatim.svelte";

  /** With `ontick`, the row has a box that starts ticked. */
  let { change, ontick }: { change: undo.Change; ontick?: (ticked: boolean) => void } = $props();
  const { path, kind, from, folder, diff, conflict } = $derived(change);
</script>

{#snippet name()}
  <span class="row">
    <strong class="grow"><Verbatim text={baseName(path) + (folder ? "/" : "")} /></strong>
    <Badge tone={kind === "created" ? "ok" : kind === "deleted" ? "danger" : "neutral"}>{kind}</Badge>
  </span>
  <span class="muted small"><Verbatim text={from ? `${from} → ${path}` : path} /></span>
{/snippet}

<li>
  {#if ontick}<Checkbox checked onchange={ontick}>{@render name()}</Checkbox>{:else}{@render name()}{/if}
  {#if conflict}<p class="small">{conflict}</p>{/if}
  {#if diff}<Disclosure label="What changed"><Diff unified={diff} /></Disclosure>{/if}
</li>

<style>
  strong {
    font-weight: 500;
  }
  p {
    color: var(--warn);
  }
</style>
