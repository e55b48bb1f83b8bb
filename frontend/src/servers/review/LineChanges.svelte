<!-- @component A line's description, under a plain summary of what changed in it, and over the fields that changed. -->
<script lang="ts">
  import type { catalog } from "../../backend/api";
  import Verbatim from "../../ui/Verbatim.svelte";
  import Well from "../../ui/Well.svelte";
  import Spans from "./Spans.svelte";

  let { line }: { line: catalog.Line } = $props();
  const { changes = [], description, fields = [] } = $derived(line);
</script>

{#if changes.length}
  <div>
    {#each changes as change, index (index)}<p><Verbatim text={change} /></p>{/each}
  </div>
{/if}
{#if description?.length}<Well label="Description of {line.name}"><Spans spans={description} /></Well>{/if}
{#if fields.length}
  <Well label="Changed fields of {line.name}">
    <div class="stack tight">
      {#each fields as { path, before, after } (path)}
        <div>
          <p class="muted"><Verbatim mono text={path} /></p>
          {#if before}<Spans mono spans={[{ text: before, removed: true }]} />{/if}
          {#if after}<Spans mono spans={[{ text: after, added: true }]} />{/if}
        </div>
      {/each}
    </div>
  </Well>
{/if}
