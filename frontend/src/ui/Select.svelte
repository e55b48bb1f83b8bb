<script lang="ts" generics="T extends string | number">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Field from "./Field.svelte";
  import type { Option } from "./types";

  interface Props {
    label: string;
    value: T;
    options: readonly Option<T>[];
    hint?: string;
    hideLabel?: boolean;
    disabled?: boolean;
    onchange?: (value: T) => void;
  }

  let { label, value = $bindable(), options, hint, hideLabel, disabled, onchange }: Props = $props();

  function choose(chosen: T) {
    value = chosen;
    onchange?.(chosen);
  }
</script>

<Field {label} {hint} {hideLabel}>
  {#snippet children(control)}
    <div>
      <select class="input truncate" {disabled} bind:value={() => value, choose} {...control}>
        {#each options as option (option.value)}
          <option value={option.value}>{option.label}</option>
        {/each}
      </select>
      <span><ChevronDown size={14} /></span>
    </div>
  {/snippet}
</Field>

<style>
  div {
    position: relative;
  }
  select {
    padding-right: 28px;
    appearance: none;
  }
  span {
    position: absolute;
    inset: 0 9px 0 auto;
    display: grid;
    place-items: center;
    color: var(--muted);
    pointer-events: none;
  }
</style>
