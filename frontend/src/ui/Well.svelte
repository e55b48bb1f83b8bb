<!-- @component A box that scrolls when its content is long, by keyboard too. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  let { label, children }: { label: string; children: Snippet } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="well" role="group" aria-label={label} tabindex="0">{@render children()}</div>
