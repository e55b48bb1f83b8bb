<!-- @component A staged file's diff, text or pictures. -->
<script lang="ts">
  import type { access, undo } from "../backend/api";
  import { backend } from "../backend/backend";
  import Diff from "../ui/Diff.svelte";
  import { baseName } from "../ui/format";
  import Loaded from "../ui/Loaded.svelte";
  import Table from "../ui/Table.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { sheetsOf } from "./sheets";

  let { conversation, change }: { conversation: string; change: undo.Change } = $props();
  /** Go reads whole files to answer, so a row that the arrow keys only pass over does not ask. */
  const settleMs = 60;
  let preview = $state<Promise<access.ChangePreview>>();

  $effect(() => {
    const timer = setTimeout(() => (preview = backend.PreviewChange(conversation, change)), settleMs);
    return () => clearTimeout(timer);
  });
</script>

{#snippet picture({ mime, data }: access.Picture, caption?: string)}
  <figure>
    <img src="data:{mime};base64,{data}" alt="{baseName(change.path)} {caption ?? ''}" />
    {#if caption}<figcaption class="muted small">{caption}</figcaption>{/if}
  </figure>
{/snippet}

{#if preview}
  <Loaded from={preview}>
    {#snippet children({ diff, text, before, after, note })}
      {#if before || after}
        <div class="pictures">
          {#if before}{@render picture(before, after && "Before")}{/if}
          {#if after}{@render picture(after, before && "After")}{/if}
        </div>
      {/if}
      {#if diff}<Diff label="What changes" unified={diff} />{:else if text}
        {const sheets = $derived(/\.(xls[xm]?|ods)$/i.test(change.path) ? sheetsOf(text) : undefined)}
        {#each sheets as { title, columns, rows }, index (index)}
          <div class="stack tight">
            <h4 class="small"><Verbatim text={title} /></h4>
            <Table label="Sheet {title}" {columns} {rows} />
          </div>
        {:else}
          <TextBlock label="Content" {text} />
        {/each}
      {/if}
      {#if note}<p class="muted">{note}</p>{:else if !change.before && !change.after}<p class="muted">
          It is empty.
        </p>{/if}
    {/snippet}
  </Loaded>
{/if}

<style>
  .pictures {
    display: flex;
    justify-content: center;
    gap: 12px;
    padding: 12px;
    border-radius: var(--radius-sm);
    background: var(--sunken);
  }
  /* A row starts with its number. */
  div :global(td:first-child) {
    width: 1%;
    min-width: 44px;
    color: var(--muted);
  }
  div :global(th:first-child) {
    min-width: 44px;
  }
  figure {
    min-width: 0;
    text-align: center;
  }
  img {
    display: block;
    max-width: 100%;
    max-height: 42vh;
    border-radius: 4px;
    box-shadow: var(--shadow-sm);
  }
  figcaption {
    margin-top: 4px;
  }
</style>
