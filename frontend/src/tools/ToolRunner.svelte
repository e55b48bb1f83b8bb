<!-- @component Runs a tool by hand, through the same gate as a model's call. -->
<script lang="ts">
  import type { ReviewedItem } from "../backend/api";
  import { backend } from "../backend/backend";
  import ClassBadge from "../ui/ClassBadge.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Picker from "./Picker.svelte";
  import ToolForm from "./ToolForm.svelte";

  let { onclose }: { onclose: () => void } = $props();
  const offered = backend.ReviewedItems();
  let tool = $state.raw<ReviewedItem>();
</script>

{#if tool}
  <ToolForm {tool} onback={() => (tool = undefined)} {onclose} />
{:else}
  <Dialog title="Run a tool by hand" description="The same rules and approvals hold as when a model asks." {onclose}>
    <Loaded from={offered}>
      {#snippet children(items)}
        <Picker noun="tools" items={items.filter(({ kind }) => kind === "tool")} onpick={(picked) => (tool = picked)}>
          {#snippet marks(item)}<span class="muted small">{item.server}</span><ClassBadge
              value={item.class}
            />{/snippet}
        </Picker>
      {/snippet}
    </Loaded>
  </Dialog>
{/if}
