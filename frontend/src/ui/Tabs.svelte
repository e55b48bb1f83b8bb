<script lang="ts" generics="T extends string">
  import type { Snippet } from "svelte";
  import { rove } from "./roving";
  import type { Option } from "./types";

  interface Props {
    label: string;
    value: T;
    tabs: readonly Option<T>[];
    /** The panel of the chosen tab. */
    children: Snippet;
  }

  let { label, value = $bindable(), tabs, children }: Props = $props();
  const id = $props.id();
</script>

<div class="stack">
  <div role="tablist" aria-label={label} tabindex="-1" onkeydown={(e) => rove(e, "ArrowLeft", "ArrowRight")?.click()}>
    {#each tabs as tab (tab.value)}
      {const chosen = $derived(tab.value === value)}
      <button
        type="button"
        role="tab"
        id="{id}-{tab.value}"
        aria-selected={chosen}
        aria-controls={id}
        tabindex={chosen ? 0 : -1}
        onclick={() => (value = tab.value)}
      >
        {tab.label}
      </button>
    {/each}
  </div>
  <div {id} class="stack" role="tabpanel" aria-labelledby="{id}-{value}">{@render children()}</div>
</div>

<style>
  [role="tablist"] {
    display: flex;
    flex-wrap: wrap;
    gap: 0 18px;
    border-bottom: 1px solid var(--line);
  }
  button {
    margin-bottom: -1px;
    padding: 5px 0;
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 500;
  }
  button:hover,
  button[aria-selected="true"] {
    color: var(--text);
  }
  button[aria-selected="true"] {
    border-color: var(--accent);
  }
</style>
