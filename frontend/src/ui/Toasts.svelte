<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import IconButton from "./IconButton.svelte";
  import Notice from "./Notice.svelte";
  import { toasts } from "./toast.svelte";
</script>

{#if toasts.current}
  {const { cause, remedy, failed } = $derived(toasts.current)}
  <!-- A popover, so that it shows above an open dialog. -->
  <div class={["toast", { failed }]} popover="manual" {@attach (node) => node.showPopover()}>
    <Notice tone={failed ? "danger" : "neutral"}>
      <div class="text">
        <p class="grow">{cause} {remedy}</p>
        <IconButton label="Dismiss" icon={X} onclick={() => (toasts.current = undefined)} />
      </div>
    </Notice>
  </div>
{/if}

<style>
  .toast {
    inset: 14px 0 auto;
    max-width: min(520px, 90vw);
    margin: 0 auto;
    padding: 0;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: var(--surface);
    color: var(--text);
    box-shadow: var(--shadow);
  }
  /* A screen has its title and actions at the top, where a chat or a dialog has them at the bottom.
     On the right, it leaves the sidebar in sight. */
  :global(body:has(.page):not(:has(dialog))) .toast {
    inset: auto 18px 18px auto;
  }
  .toast:not(.failed) {
    pointer-events: none;
  }
  .toast :global(button) {
    pointer-events: auto;
  }
  .text {
    display: flex;
    gap: 10px;
    margin: -4px -6px -4px 0;
  }
  p {
    padding: 4px 0;
  }
</style>
