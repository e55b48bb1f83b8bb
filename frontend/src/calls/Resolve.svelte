<!-- @component Lets the user say what really became of a call whose completion is unknown. -->
<script lang="ts">
  import type { store } from "../backend/api";
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Loaded from "../ui/Loaded.svelte";

  let { id }: { id: string } = $props();
  let detail = $derived(backend.CallDetail(id));

  async function mark(resolution: store.Resolution) {
    await backend.Resolve(id, resolution);
    detail = backend.CallDetail(id);
  }
</script>

<Loaded from={detail}>
  {#snippet children({ record })}
    <div class="row wrap small">
      {#if record.resolution}
        You found that it {record.resolution === "happened" ? "happened" : "did not happen"}.
      {:else}
        <span class="muted">Once you have checked:</span>
        <Button small onclick={() => mark("happened")}>It happened</Button>
        <Button small onclick={() => mark("not_happened")}>It did not happen</Button>
      {/if}
    </div>
  {/snippet}
</Loaded>
