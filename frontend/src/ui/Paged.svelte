<!-- @component A list of any length, built a page at a time. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import Button from "./Button.svelte";
  import { whole } from "./format";

  interface Props {
    label: string;
    items: T[];
    /** How many are built before the user asks for more. */
    first?: number;
    key: (item: T) => unknown;
    children: Snippet<[T]>;
  }

  let { label, items, first = 25, key, children }: Props = $props();
  let more = $state(0);
  const shown = $derived(first + more);
</script>

<ul class="list" aria-label={label}>
  {#each items.slice(0, shown) as item (key(item))}<li>{@render children(item)}</li>{/each}
  {#if items.length > shown}
    <li>
      <Button small variant="ghost" onclick={() => (more += 100)}>
        Show more ({whole(items.length - shown)} left)
      </Button>
    </li>
  {/if}
</ul>
