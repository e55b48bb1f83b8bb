<script lang="ts">
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Facts from "../ui/Facts.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { saveCheckpoint } from "./save";

  let { onshow, onclose }: { onshow: (id: string) => void; onclose: () => void } = $props();
  const findings = {
    intact: { tone: "ok", title: "No changes found" },
    altered: { tone: "danger", title: "The history was altered" },
    cannot_verify: { tone: "warn", title: "The history cannot be verified" },
  } as const;
</script>

<Dialog title="Verify the history" {onclose}>
  <Loaded from={backend.VerifyHistory()}>
    {#snippet children({ integrity, message, firstBad, links })}
      <Notice {...findings[integrity]}>
        <p><Verbatim text={message} /></p>
        <Facts facts={{ "Entries checked": links.toLocaleString(), "First bad record": firstBad }} />
        {#snippet actions()}
          {#if firstBad}<Button
              small
              onclick={() => {
                onshow(firstBad);
                onclose();
              }}
            >
              Show that record
            </Button>{/if}
        {/snippet}
      </Notice>
    {/snippet}
  </Loaded>
  <p class="muted small">
    {#await backend.Keychain().catch(() => true) then keychain}
      {#if keychain}
        This detects changes made by anyone without your keychain.
      {:else}
        This computer has no keychain, so the key is in a file beside the history. This detects damage, and changes made
        by anyone without that file.
      {/if}
    {/await}
    A program running as you may be able to rewrite entries made since your last exported checkpoint.
  </p>
  <p class="muted small">
    A checkpoint is a small file that vouches for the history so far. Keep it somewhere other than this computer, and
    check against it with <code>assent audit verify --checkpoint FILE</code>.
  </p>
  {#snippet footer()}
    <Button onclick={saveCheckpoint}>Export a checkpoint…</Button>
    <Button variant="primary" onclick={onclose}>Done</Button>
  {/snippet}
</Dialog>

<style>
  code {
    display: inline-block;
  }
</style>
