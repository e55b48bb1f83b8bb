<!-- @component An open menu. Bits UI places it, and handles its keys, its focus and its dismissal. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import { DropdownMenu } from "bits-ui";
  import type { MenuItem } from "./types";

  interface Props {
    label: string;
    items: MenuItem[];
    /** The button that opened the menu. */
    anchor: HTMLElement;
    onclose: () => void;
  }

  let { label, items, anchor, onclose }: Props = $props();
  const margin = 6;

  function close() {
    anchor.focus();
    onclose();
  }

  function choose({ action }: MenuItem) {
    close();
    action();
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Escape" && event.key !== "Tab") return;
    event.preventDefault(); // Escape would also close a dialog around the menu.
    event.stopPropagation();
    close();
  }
</script>

<DropdownMenu.Root open onOpenChange={onclose}>
  <DropdownMenu.Content
    customAnchor={anchor}
    align="start"
    sideOffset={margin}
    collisionPadding={margin}
    preventScroll={false}
    aria-label={label}
    {onkeydown}
    onCloseAutoFocus={(event) => event.preventDefault()}
    onInteractOutside={(event) => anchor.contains(event.target as Node) && event.preventDefault()}
  >
    {#snippet child({ wrapperProps, props })}
      <div {...wrapperProps} popover="manual" {@attach (wrapper) => wrapper.showPopover()}>
        <div {...props} class="menu">
          {#each items as item, index (index)}
            {#if item.divided && index > 0}<hr />{/if}
            <DropdownMenu.Item textValue={item.label} closeOnSelect={false} onSelect={() => choose(item)}>
              {#snippet child({ props })}
                <button
                  {...props}
                  type="button"
                  class={["row", { danger: item.danger }]}
                  role={item.checked === undefined ? "menuitem" : "menuitemradio"}
                  aria-checked={item.checked}
                >
                  {#if item.icon}<item.icon size={15} />{/if}
                  <span class="grow">{item.label}</span>
                  {#if item.checked}<Check size={15} />{/if}
                </button>
              {/snippet}
            </DropdownMenu.Item>
          {/each}
        </div>
      </div>
    {/snippet}
  </DropdownMenu.Content>
</DropdownMenu.Root>

<style>
  /* The wrapper is a popover only so that no dialog or scrolling pane clips the menu. */
  [popover] {
    inset: auto;
    margin: 0;
    padding: 0;
    overflow: visible;
    border: 0;
    background: none;
  }
  .menu {
    width: max-content;
    min-width: 200px;
    max-width: min(480px, 90vw);
    max-height: min(70vh, var(--bits-dropdown-menu-content-available-height));
    padding: 5px;
    overflow: auto;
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
