<!-- @component A button that opens a menu. Without a trigger of its own it shows three dots. -->
<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import type { Snippet } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import IconButton from "./IconButton.svelte";
  import type { MenuItem } from "./types";

  interface Props {
    label: string;
    items: MenuItem[];
    trigger?: Snippet<[HTMLButtonAttributes]>;
  }

  let { label, items, trigger }: Props = $props();
  let anchor = $state<HTMLElement>();
  /** The first paint needs only the button, so the menu library is loaded once the user comes near one. */
  const loadPopup = () => import("./MenuPopup.svelte");

  const button: HTMLButtonAttributes = $derived({
    "aria-haspopup": "menu",
    "aria-expanded": !!anchor,
    onpointerenter: loadPopup,
    onfocus: loadPopup,
    onclick: (event) => (anchor = anchor ? undefined : event.currentTarget),
  });
</script>

{#if trigger}{@render trigger(button)}{:else}<IconButton {label} icon={Ellipsis} {...button} />{/if}
{#if anchor}
  {#await loadPopup() then { default: MenuPopup }}
    <MenuPopup {label} {items} {anchor} onclose={() => (anchor = undefined)} />
  {/await}
{/if}
