<script lang="ts" module>
  export const kinds = {
    created: { word: "Created", tone: "ok" },
    changed: { word: "Changed", tone: "neutral" },
    moved: { word: "Moved", tone: "neutral" },
    deleted: { word: "Deleted", tone: "danger" },
  } as const;
</script>

<script lang="ts">
  import type { undo } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Diff from "../ui/Diff.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { baseName } from "../ui/format";
  import Verbatim from "../ui/Verbatim.svelte";

  interface Props {
    change: undo.Change;
    /** The diff starts unfolded. */
    open?: boolean;
    /** Gives the row a box that starts ticked. */
    ontick?: (ticked: boolean) => void;
  }

  let { change, open, ontick }: Props = $props();

  const { path, kind, from, folder, diff, conflict, undone } = $derived(change);
</script>

{#snippet name()}
  <span class="row">
    <strong class="grow"><Verbatim text={baseName(path) + (folder ? "/" : "")} /></strong>
    <Badge tone={undone ? "neutral" : kinds[kind].tone}>{undone ? "Undone" : kinds[kind].word}</Badge>
  </span>
  <span class="muted small"><Verbatim text={from ? `${from} → ${path}` : path} /></span>
{/snippet}

<li>
  {#if ontick && !undone}<Checkbox checked onchange={ontick}>{@render name()}</Checkbox>{:else}{@render name()}{/if}
  {#if conflict}<p class="small">
      <Verbatim text={conflict.replace(JSON.stringify(path), () => `“${baseName(path)}”`)} />
    </p>{/if}
  {#if diff}<Disclosure label="What changed" {open}><Diff unified={diff} /></Disclosure>{/if}
</li>

<style>
  strong {
    font-weight: 500;
  }
  p {
    color: var(--warn);
  }
</style>
