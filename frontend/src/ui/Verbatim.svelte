<!-- @component Someone else's text, exactly as it is: nothing in it can hide, or reorder the words around it. -->
<script lang="ts">
  import { isPlain, pieces } from "./hidden";

  let { text, mono }: { text: string; mono?: boolean } = $props();
</script>

<span class={{ mono }}>
  {#if isPlain(text)}{text}{:else}
    {#each pieces(text) as piece, index (index)}
      {#if piece.hidden}<mark title="A hidden character">{piece.text}</mark>{:else}{piece.text}{/if}
    {/each}
  {/if}
</span>

<style>
  span {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    unicode-bidi: isolate;
    tab-size: 4;
  }
  mark {
    margin: 0 1px;
    padding: 0 3px;
    border: 1px solid currentColor;
    border-radius: 4px;
    background: var(--warn-soft);
    color: var(--warn);
    font: 10.5px var(--mono);
  }
</style>
