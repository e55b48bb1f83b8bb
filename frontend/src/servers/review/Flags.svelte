<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Verbatim from "../../ui/Verbatim.svelte";

  let { flags = [] }: { flags?: string[] } = $props();
</script>

{#each flags as flag, index (index)}
  <p class="small"><TriangleAlert size={13} /><Verbatim text={flag} /></p>
{/each}

<style>
  p {
    display: flex;
    gap: 6px;
    color: var(--warn);
  }
  p :global(svg) {
    margin-top: 3px;
  }
</style>
