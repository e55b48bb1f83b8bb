<!-- @component Offers the narrowest rule with a box to tick, and keeps the others in a menu. Nothing starts ticked. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import type { inbox } from "../backend/api";
  import Button from "../ui/Button.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Menu from "../ui/Menu.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { offers, chosen = $bindable() }: { offers: inbox.Offer[]; chosen?: inbox.Offer } = $props();
  const shown = $derived(chosen ?? offers[0]);
  const items = $derived(
    offers.map((offer) => ({ label: offer.label, checked: offer.id === chosen?.id, action: () => (chosen = offer) })),
  );
</script>

{#if shown}
  <div class="row">
    <div class="grow">
      <Checkbox bind:checked={() => !!chosen, (ticked) => (chosen = ticked ? shown : undefined)}>
        <Verbatim text={shown.label} />
      </Checkbox>
    </div>
    {#if offers.length > 1}
      <Menu label="Rules" {items}>
        {#snippet trigger(button)}<Button small variant="ghost" {...button}>
            Other choices<ChevronDown size={13} />
          </Button>{/snippet}
      </Menu>
    {/if}
  </div>
{/if}
