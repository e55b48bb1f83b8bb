<!-- @component Denies a call and makes a block rule. It takes two clicks, and lies apart from the rules that allow. -->
<script lang="ts">
  import Ban from "@lucide/svelte/icons/ban";
  import type { inbox } from "../backend/api";
  import Button from "../ui/Button.svelte";
  import Menu from "../ui/Menu.svelte";

  interface Props {
    offers: inbox.OfferedRule[];
    small?: boolean;
    onblock: (offer: string) => void;
  }

  let { offers, small, onblock }: Props = $props();
  const items = $derived(
    offers
      .filter(({ block }) => block)
      .map(({ id, label }) => ({
        label: `${label}, and deny this`,
        icon: Ban,
        danger: true,
        action: () => onblock(id),
      })),
  );
</script>

{#if items.length}
  <Menu label="Blocks" {items}>
    {#snippet trigger(button)}
      <Button {small} variant={small ? "secondary" : "ghost"} {...button}>Block…</Button>
    {/snippet}
  </Menu>
{/if}
