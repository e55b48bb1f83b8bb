<script lang="ts">
  import type { Launch } from "../backend/api";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { launch }: { launch: Launch } = $props();
</script>

{#if launch.summary.length}<div class="card stack tight">
    {#each launch.summary as sentence, index (index)}<p><Verbatim text={sentence} /></p>{/each}
  </div>{/if}
{#if launch.warnings.length}
  <Notice tone="warn">
    <div class="stack tight">
      {#each launch.warnings as warning, index (index)}<p><Verbatim text={warning} /></p>{/each}
    </div>
  </Notice>
{/if}
