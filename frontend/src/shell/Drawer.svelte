<!-- @component Holds the sidebar. In a narrow or zoomed window it is out of sight, except while the focus is in it. -->
<script lang="ts">
  import Hand from "@lucide/svelte/icons/hand";
  import PanelLeft from "@lucide/svelte/icons/panel-left";
  import type { Snippet } from "svelte";
  import { questions } from "../questions/questions.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import { app } from "../state/app.svelte";

  let { children }: { children: Snippet } = $props();
  let drawer: HTMLElement;
</script>

<div>
  <div class="rail">
    <IconButton label="Show the sidebar" icon={PanelLeft} onclick={() => drawer.focus()} />
    {#if questions.open.length}
      <IconButton label="See what waits for you" icon={Hand} onclick={() => app.go("inbox")} />
    {/if}
  </div>
  <div class="drawer" tabindex="-1" bind:this={drawer}>{@render children()}</div>
</div>

<style>
  .rail {
    display: none;
  }
  .drawer {
    display: grid;
    grid-template: 100% / 100%;
    width: clamp(244px, 26vw, 252px);
    height: 100%;
  }
  @media (width < 700px) {
    .rail {
      display: grid;
      align-content: start;
      gap: 4px;
      height: 100%;
      padding: 10px 4px;
      border-right: 1px solid var(--line);
      background: var(--sidebar);
    }
    .drawer {
      position: fixed;
      inset: 0 100% 0 auto;
      z-index: 1;
      width: 252px;
    }
    .drawer:focus-within {
      inset: 0 auto 0 0;
      box-shadow: var(--shadow);
    }
  }
</style>
