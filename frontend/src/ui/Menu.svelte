<!-- @component A button that opens a menu. Without a trigger of its own it shows three dots. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import type { Snippet } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import IconButton from "./IconButton.svelte";
  import { rove } from "./roving";
  import type { MenuItem } from "./types";

  interface Props {
    label: string;
    items: MenuItem[];
    trigger?: Snippet<[HTMLButtonAttributes]>;
  }

  let { label, items, trigger }: Props = $props();
  let anchor = $state<HTMLElement>();
  const margin = 6;

  const button: HTMLButtonAttributes = $derived({
    "aria-haspopup": "menu",
    "aria-expanded": !!anchor,
    onclick: (event) => (anchor = anchor ? undefined : event.currentTarget),
  });

  function place(menu: HTMLElement) {
    if (!anchor) return;
    menu.showPopover();
    const at = anchor.getBoundingClientRect();
    const fitsBelow = at.bottom + menu.offsetHeight + 2 * margin < innerHeight;
    const fitsRight = at.left + menu.offsetWidth + margin < innerWidth;
    menu.style.top = `${fitsBelow ? at.bottom + margin : Math.max(margin, at.top - menu.offsetHeight - margin)}px`;
    menu.style.left = `${fitsRight ? at.left : Math.max(margin, at.right - menu.offsetWidth)}px`;
    menu.focus();
  }

  function close() {
    anchor?.focus();
    anchor = undefined;
  }

  function onkeydown(event: KeyboardEvent) {
    if (rove(event, "ArrowUp", "ArrowDown") || (event.key !== "Escape" && event.key !== "Tab")) return;
    event.preventDefault();
    event.stopPropagation();
    close();
  }

  function dismiss({ target }: Event) {
    if (target instanceof Element && !anchor?.contains(target) && !target.closest("[role=menu]")) anchor = undefined;
  }
</script>

<svelte:window onpointerdown={anchor && dismiss} onresize={anchor && close} />

{#if trigger}{@render trigger(button)}{:else}<IconButton {label} icon={Ellipsis} {...button} />{/if}
{#if anchor}
  <div role="menu" popover="manual" aria-label={label} tabindex="-1" {onkeydown} {@attach place}>
    {#each items as item, index (index)}
      {#if item.divided && index > 0}<hr />{/if}
      <button
        type="button"
        class={["row", { danger: item.danger }]}
        role={item.checked === undefined ? "menuitem" : "menuitemradio"}
        aria-checked={item.checked}
        tabindex="-1"
        onpointermove={(event) => event.currentTarget.focus()}
        onclick={() => {
          const { action } = item;
          close();
          action();
        }}
      >
        {#if item.icon}<item.icon size={15} />{/if}
        <span class="grow">{item.label}</span>
        {#if item.checked}<Check size={15} />{/if}
      </button>
    {/each}
  </div>
{/if}

<style>
  div {
    inset: auto;
    width: max-content;
    min-width: 200px;
    max-width: min(480px, 90vw);
    max-height: 70vh;
    margin: 0;
    padding: 5px;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: var(--surface);
    color: var(--text);
    font: var(--text-md) / 1.5 var(--font);
    box-shadow: var(--shadow);
  }
  button {
    width: 100%;
    padding: 5px 9px;
    border-radius: 5px;
  }
  /* A label wraps, because the end of a rule's label says how long it lasts. */
  span {
    overflow-wrap: anywhere;
  }
  button:focus {
    background: var(--selected);
  }
  .danger {
    color: var(--danger);
  }
  hr {
    margin: 5px 4px;
    border: 0;
    border-top: 1px solid var(--line);
  }
</style>
