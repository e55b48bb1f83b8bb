<!-- @component One line of what a call did to files. -->
<script lang="ts" module>
  export const kinds = {
    created: { word: "Created", tone: "ok" },
    changed: { word: "Changed", tone: "neutral" },
    moved: { word: "Moved", tone: "neutral" },
    deleted: { word: "Deleted", tone: "danger" },
  } as const;
</script>

<script lang="ts">
  import type { Entry } from "../changes/entries";
  import { noteOf } from "../changes/looks";
  import { relative } from "../changes/paths";
  import Badge from "../ui/Badge.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Diff from "../ui/Diff.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { baseName } from "../ui/format";
  import Verbatim from "../ui/Verbatim.svelte";

  interface Props {
    entry: Entry;
    /** The folder that the paths are seen from. */
    base: string;
    /** The diff starts unfolded. */
    open?: boolean;
    /** Gives the row a box that starts ticked. */
    ontick?: (ticked: boolean) => void;
  }

  let { entry, base, open, ontick }: Props = $props();

  const { path, group, changes } = $derived(entry);
  const { kind, from, folder, diff, conflict } = $derived(changes[0]);
  const undone = $derived(changes.every(({ undone }) => undone));
</script>

{#snippet name()}
  <span class="row">
    <strong class="grow"><Verbatim text={baseName(path) + (folder && !group ? "/" : "")} /></strong>
    {#if undone}
      <Badge>Undone</Badge>
    {:else if group}
      <Badge>{noteOf(entry)}</Badge>
    {:else}
      <Badge tone={kinds[kind].tone}>{kinds[kind].word}</Badge>
    {/if}
  </span>
  <span class="muted small">
    <Verbatim text={from && !group ? `${relative(from, base)} → ${relative(path, base)}` : relative(path, base)} />
  </span>
{/snippet}

{#if ontick && !undone}<Checkbox checked onchange={ontick}>{@render name()}</Checkbox>{:else}{@render name()}{/if}
{#if conflict}
  <p class="small"><Verbatim text={conflict.replace(JSON.stringify(path), () => `“${baseName(path)}”`)} /></p>
{/if}
{#if diff && !group}<Disclosure label="What changed" {open}><Diff unified={diff} /></Disclosure>{/if}

<style>
  strong {
    font-weight: 500;
  }
  p {
    color: var(--warn);
  }
</style>
