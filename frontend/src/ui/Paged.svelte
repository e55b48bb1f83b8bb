<!-- @component A list of any length, built a page at a time. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import Button from "./Button.svelte";

  interface Props {
    label: string;
    items: T[];
    key: (item: T) => unknown;
    children: Snippet<[T]>;
  }

  let { label, items, key, children }: Props = $props();
  let shown = $state(25);
</script>

<ul class="list" aria-label={label}>
  {#each items.slice(0, shown) as item (key(item))}<li>{@render children(item)}</li>{/each}
  {#if items.length > shown}
    <li>
      <Button small variant="ghost" onclick={() => (shown += 100)}>
        Show more ({(items.length - shown).toLocaleString()} left)
      </Button>
    </li>
  {/if}
</ul>
