<!-- @component A server's text, with the words that it added and removed. -->
<script lang="ts">
  import type { catalog } from "../../backend/api";
  import Verbatim from "../../ui/Verbatim.svelte";

  let { spans = [], mono }: { spans?: catalog.Span[]; mono?: boolean } = $props();
</script>

<p class="small">
  {#each spans as { text, added, removed }, index (index)}
    <svelte:element this={added ? "ins" : removed ? "del" : "span"}><Verbatim {text} {mono} /></svelte:element>
  {/each}
</p>

<style>
  ins {
    background: var(--ok-soft);
    color: var(--ok);
    text-underline-offset: 2px;
  }
  del {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
