<!-- @component A whole address, under the site that it really leads to. -->
<script lang="ts">
  import TextBlock from "./TextBlock.svelte";

  let { address }: { address: string } = $props();

  // The parser sees through user names, and spells look-alike letters in Punycode.
  const site = $derived(URL.canParse(address) ? new URL(address).host : "");
</script>

<div class="stack tight">
  {#if site}<p>It leads to <strong>{site}</strong></p>{/if}
  <TextBlock label="Address" text={address} />
</div>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>
