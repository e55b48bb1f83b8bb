<script lang="ts" module>
  /** In pixels. Every row has the same, so the tree knows which are in sight without measuring them. */
  export const rowHeight = 28;
</script>

<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Folder from "@lucide/svelte/icons/folder";
  import Minus from "@lucide/svelte/icons/minus";
  import { whole } from "../ui/format";
  import Verbatim from "../ui/Verbatim.svelte";
  import { iconOf, noteOf } from "./looks";
  import type { Review } from "./review.svelte";
  import { sections, type Node } from "./tree";

  let { review, node, id }: { review: Review; node: Node; id?: string } = $props();
  const { name, section, depth, entry } = $derived(node);
  const size = $derived(node.end - node.start);
  const ticked = $derived(review.ticked(node));
  const checked = $derived(ticked === size ? "true" : ticked ? "mixed" : "false");
  const Glyph = $derived(entry ? iconOf(entry) : depth ? Folder : sections[section].icon);
  const possible = $derived(section !== "conflict");

  function onclick({ target, detail }: MouseEvent) {
    if (detail > 1) return;
    review.picked = node;
    if (possible && target instanceof Element && target.closest(".tick")) review.toggleTick(node);
    else if (!entry) review.toggleOpen(node);
  }
</script>

<!-- The tree takes the focus and the keys for all its rows. -->
<!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
<div
  {id}
  class={["row node", section, { top: !depth, folder: depth && !entry }]}
  role="treeitem"
  aria-level={depth + 1}
  aria-selected={node === review.picked}
  aria-expanded={entry ? undefined : review.isOpen(node)}
  aria-checked={possible ? checked : undefined}
  data-tone={sections[section].tone}
  style:height="{rowHeight}px"
  style:--depth={Math.min(depth, 8)}
  {onclick}
>
  <span class="tick">
    {#if possible}
      <span class="box">
        {#if checked === "true"}<Check size={11} strokeWidth={3.5} />{:else if ticked}<Minus
            size={11}
            strokeWidth={3.5}
          />{/if}
      </span>
    {/if}
  </span>
  <span class="chevron">
    {#if !entry}<ChevronRight size={13} />{/if}
  </span>
  <span class="glyph"><Glyph size={depth ? 15 : 13} strokeWidth={depth ? 1.75 : 2.5} /></span>
  <span class="name truncate" title={name}><Verbatim text={name.replace(/\n/g, "↵")} /></span>
  <span class="note truncate muted">
    {#if entry}<Verbatim text={noteOf(entry)} />{:else}{checked === "mixed" ? `${whole(ticked)} of ` : ""}{whole(
        size,
      )}{/if}
  </span>
</div>

<style>
  .node {
    gap: 0;
    padding-right: 10px;
    border-radius: var(--radius-sm);
    cursor: default;
    -webkit-user-select: none;
    user-select: none;
  }
  .node:hover {
    background: var(--hover);
  }
  .node[aria-selected="true"] {
    background: var(--accent-soft);
  }
  .tick {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 100%;
  }
  .box {
    display: grid;
    place-items: center;
    width: 15px;
    height: 15px;
    border: 1px solid var(--accent-fill);
    border-radius: 4px;
    background: var(--accent-fill);
    color: var(--on-accent);
  }
  [aria-checked="false"] .box {
    border-color: var(--control);
    background: var(--surface);
  }
  .chevron {
    display: flex;
    flex: none;
    width: 16px;
    margin-left: calc(var(--depth) * 14px);
    color: var(--muted);
  }
  [aria-expanded="true"] .chevron :global(svg) {
    rotate: 90deg;
  }
  .glyph {
    display: grid;
    flex: none;
    place-items: center;
    width: 20px;
    height: 20px;
    margin-right: 6px;
    color: var(--muted);
  }
  .top .glyph {
    border-radius: 6px;
    background: var(--tone-soft);
  }
  :is(.top, .deleted, .flagged) .glyph {
    color: var(--tone);
  }
  .top .name {
    font-weight: 600;
  }
  .folder .name {
    font-weight: 500;
  }
  .deleted .name {
    color: var(--danger);
  }
  [aria-checked="false"]:not(.flagged) .name {
    color: var(--muted);
  }
  .note {
    flex: 1 1 0;
    min-width: 56px;
    padding-left: 10px;
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
  .truncate :global(span) {
    white-space: pre;
  }
</style>
