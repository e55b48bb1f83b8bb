<!-- @component A screen: its title, what it is for, its actions, and a scrolling column of content. -->
<script lang="ts">
  import ArrowLeft from "@lucide/svelte/icons/arrow-left";
  import type { Snippet } from "svelte";
  import IconButton from "./IconButton.svelte";

  interface Props {
    title: string;
    description?: string;
    onback?: () => void;
    actions?: Snippet;
    children: Snippet;
  }

  let { title, description, onback, actions, children }: Props = $props();
</script>

<div class="page">
  <div class="column stack">
    <header>
      <div class="row wrap">
        {#if onback}<IconButton label="Back" icon={ArrowLeft} onclick={onback} />{/if}
        <h1 class="truncate" tabindex="-1" {@attach (heading) => heading.focus()}>{title}</h1>
        {@render actions?.()}
      </div>
      {#if description}<p class="muted">{description}</p>{/if}
    </header>
    {@render children()}
  </div>
</div>

<style>
  .page {
    position: relative;
    height: 100%;
    overflow: auto;
  }
  .column {
    gap: 20px;
    max-width: 880px;
    margin: 0 auto;
    padding: 26px min(32px, 4vw) 40px;
  }
  h1 {
    flex: 1 1 auto;
    font-size: var(--text-xl);
    line-height: 32px;
    letter-spacing: -0.01em;
  }
  p {
    max-width: 620px;
    margin-top: 6px;
  }
  @media (height < 420px) {
    .column {
      gap: 14px;
      padding-top: 10px;
    }
  }
</style>
