<script lang="ts">
  import Paperclip from "@lucide/svelte/icons/paperclip";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../ui/IconButton.svelte";
  import type { Icon } from "../ui/types";

  let { name, icon: Glyph = Paperclip, onremove }: { name: string; icon?: Icon; onremove?: () => void } = $props();
</script>

<li class={["row small", { removable: onremove }]}>
  <Glyph size={13} />
  <span class="truncate" title={name}>{name}</span>
  {#if onremove}<IconButton label="Remove {name}" icon={X} onclick={onremove} />{/if}
</li>

<style>
  li {
    gap: 5px;
    max-width: 300px;
    height: 30px;
    padding: 0 10px 0 8px;
    border: 1px solid var(--line);
    border-radius: 7px;
    background: var(--bg);
  }
  .removable {
    padding-right: 0;
  }
</style>
