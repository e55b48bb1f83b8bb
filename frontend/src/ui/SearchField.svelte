<script lang="ts">
  import Search from "@lucide/svelte/icons/search";
  import type { HTMLInputAttributes } from "svelte/elements";

  interface Props extends HTMLInputAttributes {
    label: string;
    value?: string;
  }

  let { label, value = $bindable(), ...rest }: Props = $props();
</script>

<div>
  <span><Search size={14} /></span>
  <input class="input" type="search" aria-label={label} placeholder={label} spellcheck="false" bind:value {...rest} />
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
  input::-webkit-search-cancel-button {
    --stroke: transparent 44%, var(--muted) 44% 56%, transparent 56%;
    box-sizing: border-box;
    width: 17px;
    height: 17px;
    padding: 4px;
    background:
      linear-gradient(45deg, var(--stroke)) content-box,
      linear-gradient(-45deg, var(--stroke)) content-box;
    appearance: none;
  }
  input::-webkit-search-decoration {
    display: none;
  }
</style>
