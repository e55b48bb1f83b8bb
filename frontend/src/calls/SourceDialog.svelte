<!-- @component The result that a citation or a value comes from. -->
<script lang="ts">
  import { backend } from "../backend/backend";
  import Dialog from "../ui/Dialog.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import CallResult from "./CallResult.svelte";
  import { around } from "./excerpt";

  let { call, value = "", onclose }: { call: string; value?: string; onclose: () => void } = $props();
</script>

<Dialog title="Source" description="What a tool returned. These are its words, not Assent’s." {onclose}>
  <Loaded from={backend.CallDetail(call)}>
    {#snippet children(detail)}
      {const excerpt = $derived(around(value, detail.blocks.map(({ text }) => text ?? "").join("\n")))}
      <h3><Verbatim text={detail.record.summary} /></h3>
      {#if excerpt}
        {const { before, found, after, place } = $derived(excerpt)}
        <blockquote>
          <Verbatim text={before} /><mark><Verbatim text={found} /></mark><Verbatim text={after} />
          {#if place}<div class="muted small"><Verbatim text={place} /></div>{/if}
        </blockquote>
      {:else if value}
        <p class="muted">
          “<Verbatim text={value} />” was not found in {detail.cut ? "the start of " : ""}this result’s text.
        </p>
      {/if}
      <CallResult {detail} />
    {/snippet}
  </Loaded>
</Dialog>

<style>
  blockquote {
    margin: 0;
    padding-left: 12px;
    border-left: 2px solid var(--warn);
  }
  mark {
    background: var(--warn-soft);
    color: var(--warn);
    font-weight: 600;
  }
</style>
