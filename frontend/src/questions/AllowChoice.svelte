<!-- @component Offers the first allow rule with a box to tick, and the others in a menu. The box never means a block. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Button from "../ui/Button.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Menu from "../ui/Menu.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  /** Rules are named by their labels. A chosen one that is no longer on offer counts as not chosen. */
  let { labels, chosen = $bindable() }: { labels: string[]; chosen?: string } = $props();
  const shown = $derived(labels.find((label) => label === chosen) ?? labels[0]);
  const items = $derived(labels.map((label) => ({ label, checked: label === chosen, action: () => (chosen = label) })));
</script>

{#if shown}
  <div class="row">
    <div class="grow">
      <Checkbox bind:checked={() => chosen === shown, (ticked) => (chosen = ticked ? shown : undefined)}>
        <Verbatim text={shown} />
      </Checkbox>
    </div>
    {#if labels.length > 1}
      <Menu label="Rules" {items}>
        {#snippet trigger(button)}<Button small variant="ghost" {...button}>
            Other choices<ChevronDown size={13} />
          </Button>{/snippet}
      </Menu>
    {/if}
  </div>
{/if}
