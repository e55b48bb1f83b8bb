<script lang="ts">
  import Search from "@lucide/svelte/icons/search";
  import X from "@lucide/svelte/icons/x";
  import type { HTMLInputAttributes } from "svelte/elements";
  import IconButton from "./IconButton.svelte";

  interface Props extends HTMLInputAttributes {
    label: string;
    value?: string;
  }

  let { label, value = $bindable(), ...rest }: Props = $props();
</script>

<div>
  <span><Search size={14} /></span>
  <input class="input" type="search" aria-label={label} placeholder={label} spellcheck="false" bind:value {...rest} />
  {#if value}
    <div class="clear"><IconButton label="Clear" icon={X} tabindex={-1} onclick={() => (value = "")} /></div>
  {/if}
</div>

<style>
  div {
    position: relative;
    min-width: 0;
  }
  span {
    position: absolute;
    inset: 0 auto 0 10px;
    display: grid;
    place-items: center;
    color: var(--muted);
    pointer-events: none;
  }
  input {
    height: 32px;
    padding-block: 0;
    padding-left: 31px;
    appearance: none;
  }
  input:not(:placeholder-shown) {
    padding-right: 30px;
  }
  .clear {
    position: absolute;
    inset: 2px 2px auto auto;
  }
  input::-webkit-search-cancel-button,
  input::-webkit-search-decoration {
    display: none;
  }
</style>
