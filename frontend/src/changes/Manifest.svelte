<!-- @component A plain list of changes, for a row of a review that stands for many. -->
<script lang="ts">
  import Button from "../ui/Button.svelte";
  import { baseName, whole } from "../ui/format";
  import Verbatim from "../ui/Verbatim.svelte";
  import type { Entry } from "./entries";
  import { iconOf, noteOf } from "./looks";
  import { commonFolder, relative } from "./paths";
  import { sections } from "./tree";

  /** `unfold` lists each change of a group. */
  let { entries, unfold }: { entries: Entry[]; unfold?: boolean } = $props();
  let shown = $state(60);
  const all = $derived(
    unfold
      ? entries.flatMap(({ changes }) =>
          changes.map((change): Entry => ({ key: "", path: change.path, changes: [change], skips: [] })),
        )
      : entries,
  );
  const folder = $derived(commonFolder(all.map(({ path }) => path)));
</script>

<ul class="plain small">
  {#each all.slice(0, shown) as entry, index (index)}
    {const Glyph = $derived(iconOf(entry))}
    <li class="row">
      <Glyph size={14} strokeWidth={1.75} />
      <span class="grow"><Verbatim text={relative(entry.path, folder) || baseName(entry.path)} /></span>
      <span class="muted note"><Verbatim text={unfold ? sections[entry.changes[0].kind].word : noteOf(entry)} /></span>
    </li>
  {/each}
</ul>
{#if all.length > shown}
  <div><Button small onclick={() => (shown *= 4)}>Show more ({whole(all.length - shown)} left)</Button></div>
{/if}

<style>
  li {
    padding: 5px 0;
    border-top: 1px solid var(--line);
  }
  li > :global(svg) {
    color: var(--muted);
  }
  .note {
    max-width: 45%;
    text-align: right;
  }
</style>
