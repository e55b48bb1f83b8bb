<!-- @component The start of a skill's description, for a list. Its review has all of it. -->
<script lang="ts">
  import Verbatim from "../ui/Verbatim.svelte";

  let { text = "" }: { text?: string } = $props();
  const longest = 170;
  const letters = $derived([...text]);
</script>

{#if text}
  <p><Verbatim text={letters.length > longest ? `${letters.slice(0, longest).join("").trimEnd()}…` : text} /></p>
{/if}
