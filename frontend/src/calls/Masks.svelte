<script lang="ts">
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import type { chat } from "../backend/api";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Notice from "../ui/Notice.svelte";

  let { call, masks, onreveal }: { call: string; masks: string[]; onreveal: (reveal: chat.Reveal) => void } = $props();
  let chosen = $state("");
</script>

<Notice icon={EyeOff} title="Secrets in this result were hidden from the model.">
  {#each masks as mask, index (index)}
    <div class="row">
      <code class="grow">{mask}</code>
      <Button small variant="ghost" aria-label="Reveal {mask}" onclick={() => (chosen = mask)}>Reveal…</Button>
    </div>
  {/each}
</Notice>

{#if chosen}
  <Confirm
    title="Reveal this secret to the model?"
    action="Reveal"
    onconfirm={() => onreveal({ call, mask: chosen })}
    onclose={() => (chosen = "")}
  >
    <p>
      The value behind <code>{chosen}</code> goes with your next message. When you send that, the model’s provider sees it,
      and History records that you revealed it.
    </p>
  </Confirm>
{/if}
