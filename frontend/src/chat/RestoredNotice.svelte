<!-- @component Says why a regenerated or edited message got no answer, while the earlier answer is on show again. -->
<script lang="ts">
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";
  import type { Chat } from "./chat.svelte";

  let { chat }: { chat: Chat } = $props();
</script>

<Notice tone="danger" title={chat.restored?.problem?.cause}>
  <p>
    {chat.restored?.problem?.remedy}
    The earlier answer is still here{chat.restored?.edited
      ? ", and your edit is kept as the message’s last version"
      : ""}.
  </p>
  {#snippet actions()}
    <Button small onclick={() => chat.restored?.retry()}>Try again</Button>
    <Button small variant="ghost" onclick={() => (chat.restored = undefined)}>Dismiss</Button>
  {/snippet}
</Notice>
