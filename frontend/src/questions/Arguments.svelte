<script lang="ts" module>
  /** Says that a value needs a box of its own. Such values go last, where they push no short one out of sight. */
  export const isLong = (value: string) => value.length > 300 || value.includes("\n");
</script>

<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { inbox } from "../backend/api";
  import { app } from "../state/app.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { rows }: { rows: (inbox.Field & Partial<inbox.Target>)[] } = $props();
</script>

{#if rows.length}
  <dl>
    {#each rows as { name, value, origin, trusted, call }, index (index)}
      <dt class="muted"><Verbatim text={name} /></dt>
      <dd>
        {#if isLong(value)}
          <TextBlock label={name} text={value} mono={false} />
        {:else if value}
          <Verbatim text={value} />
        {:else}
          <em class="muted">empty</em>
        {/if}
        {#if origin}
          <p class="row small" data-tone={trusted ? "ok" : "warn"}>
            {#if trusted}<CircleCheck size={13} />{:else}<TriangleAlert size={13} />{/if}
            <Verbatim text={origin} />
            {#if call}<button type="button" class="link" onclick={() => (app.source = { call, value })}>
                Show source
              </button>{/if}
          </p>
        {/if}
      </dd>
    {/each}
  </dl>
{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: minmax(64px, max-content) minmax(70%, 1fr);
    align-items: baseline;
    gap: 10px 12px;
  }
  p {
    gap: 5px;
    color: var(--tone);
  }
  button {
    flex: none;
  }
</style>
