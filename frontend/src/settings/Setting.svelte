<!-- @component One row of a card of settings: its name, what it means, and its control. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { name, detail, children }: { name: string; detail?: string; children?: Snippet } = $props();
</script>

<div class="row wrap">
  <div class="grow">
    <p class="name">{name}</p>
    {#if detail}<p class="muted small"><Verbatim text={detail} /></p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .row {
    gap: 6px 20px;
  }
  .grow {
    flex-basis: 180px;
  }
  .name {
    font-weight: 500;
  }
</style>
