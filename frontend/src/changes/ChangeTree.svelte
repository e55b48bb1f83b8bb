<!-- @component A change set as a tree. It builds only the rows in sight, and is one stop for the Tab key. -->
<script lang="ts">
  import type { Review } from "./review.svelte";
  import type { Node } from "./tree";
  import TreeRow, { rowHeight } from "./TreeRow.svelte";

  let { review }: { review: Review } = $props();
  const id = $props.id();
  /** How many rows are built beyond each edge, so that a quick scroll shows no gap. */
  const spare = 12;
  let box: HTMLElement;
  let top = $state(0);
  const { rows, picked } = $derived(review);
  const first = $derived(Math.max(0, Math.floor(top / rowHeight) - spare));
  let windowHeight = $state(innerHeight);
  const built = $derived(rows.slice(first, first + Math.ceil(windowHeight / rowHeight) + 2 * spare));

  function pick(node?: Node) {
    if (!node) return;
    review.picked = node;
    const at = rows.indexOf(node) * rowHeight;
    box.scrollTop = Math.min(at, Math.max(box.scrollTop, at + rowHeight + 12 - box.clientHeight));
  }

  function onkeydown(event: KeyboardEvent) {
    if (!picked) return;
    const by = (step: number) => pick(rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(picked) + step))]);
    const page = Math.floor(box.clientHeight / rowHeight) - 1;
    const open = review.isOpen(picked);
    const action = {
      ArrowDown: () => by(1),
      ArrowUp: () => by(-1),
      PageDown: () => by(page),
      PageUp: () => by(-page),
      Home: () => by(-rows.length),
      End: () => by(rows.length),
      ArrowRight: () => (open ? by(1) : review.toggleOpen(picked)),
      ArrowLeft: () => (open ? review.toggleOpen(picked) : pick(picked.parent)),
      " ": () => event.repeat || review.toggleTick(picked),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
</script>

<svelte:window bind:innerHeight={windowHeight} />

<div
  class="tree"
  role="tree"
  aria-label="Changes"
  aria-activedescendant={picked && built.includes(picked) ? id : undefined}
  tabindex="0"
  bind:this={box}
  onscroll={() => (top = box.scrollTop)}
  {onkeydown}
>
  <div style:height="{rows.length * rowHeight}px" style:padding-top="{first * rowHeight}px">
    {#each built as node (node)}<TreeRow {review} {node} id={node === picked ? id : undefined} />{/each}
  </div>
</div>

<style>
  .tree {
    flex: 1;
    min-height: 0;
    padding: 6px;
    overflow: auto;
    outline-offset: -2px;
  }
</style>
