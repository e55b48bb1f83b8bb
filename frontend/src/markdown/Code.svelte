<script lang="ts">
  import CopyButton from "../ui/CopyButton.svelte";
  import { painted } from "../ui/painted";
  import Well from "../ui/Well.svelte";

  let { text, language, complete }: { text: string; language?: string; complete: boolean } = $props();

  /** Longer code stays plain: colouring it would hold up the page. */
  const longest = 30_000;
</script>

{#snippet code()}
  <Well label="Code">
    <code>
      {#if language && complete && text.length < longest}
        {#await painted().then(() => import("./highlight"))}
          {text}
        {:then { highlight }}
          {#each highlight(text, language) as span, index (index)}<span class={span.style}>{span.text}</span>{/each}
        {/await}
      {:else}
        {text}
      {/if}
    </code>
  </Well>
{/snippet}

{#snippet block()}
  <div class="code">
    <div class="row">
      <span class="grow muted truncate">{language}</span>
      <CopyButton {text} label="Copy code" />
    </div>
    {@render code()}
  </div>
{/snippet}

{#if language === "mermaid" && complete && text.length < longest}
  {#await import("../views/Diagram.svelte")}
    {@render block()}
  {:then { default: Diagram }}
    {#key text}<Diagram {text}>{@render code()}</Diagram>{/key}
  {/await}
{:else}
  {@render block()}
{/if}
