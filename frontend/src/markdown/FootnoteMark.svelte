<!-- @component A footnote's number. With no such footnote it stays text, since a pattern such as [^a-z] looks the same. -->
<script lang="ts">
  import type { FootnoteMarkToken } from "./extensions";
  import { getFootnotes } from "./footnotes";

  let { token }: { token: FootnoteMarkToken } = $props();
  const footnotes = getFootnotes();
  const index = $derived(footnotes.all.findIndex(({ label }) => label === token.label));
</script>

{#if index < 0}
  {token.raw}
{:else}
  <sup>
    <button type="button" aria-label="Footnote {index + 1}" onclick={() => footnotes.show(index)}>{index + 1}</button>
  </sup>
{/if}

<style>
  sup {
    line-height: 0;
  }
  button {
    padding: 0 2px;
    color: var(--accent);
    font: inherit;
    line-height: 1.2;
    cursor: pointer;
  }
</style>
