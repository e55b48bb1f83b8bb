<!-- @component A formula. It shows as it was written until the code that draws it has loaded, and where it is not valid TeX. -->
<script lang="ts">
  import type { MathsToken } from "./extensions";

  let { token }: { token: MathsToken } = $props();
</script>

{#await import("./maths")}
  {token.raw}
{:then { typeset }}
  {const formula = $derived(typeset(token.text, token.display))}
  {#if formula}
    <span class={["maths", { display: token.display }]} {@attach (box) => box.replaceChildren(formula)}></span>
  {:else}
    {token.raw}
  {/if}
{/await}
