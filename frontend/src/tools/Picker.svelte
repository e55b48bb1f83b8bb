<!-- @component A searchable list of things that servers offer. -->
<script lang="ts" generics="T extends { name: string; description?: string }">
  import type { Snippet } from "svelte";
  import SearchField from "../ui/SearchField.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  interface Props {
    /** What the things are called, in the plural. */
    noun: string;
    items: T[];
    picked?: T;
    onpick: (item: T) => void;
    /** Marks at the end of a row. */
    marks?: Snippet<[T]>;
  }

  let { noun, items, picked, onpick, marks }: Props = $props();
  const most = 100;
  let query = $state("");
  const found = $derived(
    items.filter((item) => `${item.name} ${item.description ?? ""}`.toLowerCase().includes(query.trim().toLowerCase())),
  );
</script>

{#if items.length > 6}<SearchField label="Search {noun}" bind:value={query} {@attach (box) => box.focus()} />{/if}
<div class="list">
  {#each found.slice(0, most) as item (item)}
    <button type="button" class="row" aria-current={item === picked} onclick={() => onpick(item)}>
      <span class="grow">
        <strong><Verbatim text={item.name} /></strong>
        <span class="description muted small truncate">{item.description}</span>
      </span>
      {@render marks?.(item)}
    </button>
  {:else}
    <p class="muted">No {noun} {query ? "match" : "are on offer"}.</p>
  {/each}
  {#if found.length > most}<p class="muted small">Search to find the other {found.length - most}.</p>{/if}
</div>

<style>
  .list {
    overflow: hidden;
  }
  button {
    width: 100%;
    padding-block: 7px;
    outline-offset: -3px;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current="true"] {
    background: var(--accent-soft);
  }
  strong {
    font-weight: 500;
  }
  .description {
    display: block;
  }
</style>
