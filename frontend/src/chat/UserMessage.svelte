<script lang="ts">
  import Eye from "@lucide/svelte/icons/eye";
  import Pencil from "@lucide/svelte/icons/pencil";
  import type * as api from "../backend/api";
  import Button from "../ui/Button.svelte";
  import CopyButton from "../ui/CopyButton.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import type { Chat } from "./chat.svelte";
  import Chip from "./Chip.svelte";
  import { sends } from "./keys";
  import Versions from "./Versions.svelte";

  let { chat, item }: { chat: Chat; item: api.chat.Item } = $props();
  let edited = $state<string>();
  /** The places of the attachments that the edit leaves out. */
  let removes = $state.raw<number[]>([]);
  const attachments = $derived(item.attachments ?? []);
  const ready = $derived(!chat.running && (!!edited?.trim() || removes.length < attachments.length));

  function edit() {
    edited = item.text ?? "";
    removes = [];
  }

  async function resend() {
    const text = edited;
    if (!ready || text === undefined) return;
    edited = undefined;
    if (!(await chat.resend({ text, replaces: item.seq, removes }))) edited = text;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key === "Escape") edited = undefined;
    if (!sends(event)) return;
    event.preventDefault();
    void resend();
  }
</script>

{#if edited === undefined}
  <article aria-label="Your message">
    <div class="actions">
      <CopyButton text={item.text ?? ""} label="Copy message" />
      <IconButton label="Edit message" icon={Pencil} disabled={chat.running} onclick={edit} />
    </div>
    <div class="bubble stack tight">
      {#if item.attachments?.length || item.revealed?.length}
        <ul class="plain row wrap" aria-label="Attachments">
          {#each item.attachments as name, index (index)}<Chip {name} />{/each}
          {#each item.revealed as mask, index (index)}<Chip name="Revealed {mask}" icon={Eye} />{/each}
        </ul>
      {/if}
      {#each item.notices as notice, index (index)}<p class="muted small"><Verbatim text={notice} /></p>{/each}
      {#if item.text}<p dir="auto">{item.text}</p>{/if}
    </div>
  </article>
  {#if item.versions}<Versions {chat} {item} />{/if}
{:else}
  <div class="stack tight">
    {#if removes.length < attachments.length}
      <ul class="plain row wrap" aria-label="Attachments that are sent again">
        {#each attachments as name, index (index)}
          {#if !removes.includes(index)}<Chip {name} onremove={() => (removes = [...removes, index])} />{/if}
        {/each}
      </ul>
    {/if}
    <TextArea
      label="Edited message"
      hideLabel
      rows={3}
      bind:value={edited}
      {onkeydown}
      {@attach (box) => box.focus()}
    />
    <div class="row">
      <p class="grow muted small">What follows is kept as an earlier version. What tools have done stays done.</p>
      <Button small onclick={() => (edited = undefined)}>Cancel</Button>
      <Button small variant="primary" disabled={!ready} onclick={resend}>Resend</Button>
    </div>
  </div>
{/if}

<style>
  article {
    display: flex;
    align-items: flex-end;
    justify-content: flex-end;
    gap: 4px;
    margin-bottom: 4px;
  }
  .actions {
    display: flex;
    margin-bottom: 4px;
    opacity: 0;
  }
  article:is(:hover, :focus-within) .actions {
    opacity: 1;
  }
  .bubble {
    max-width: 82%;
    padding: 8px 14px;
    border-radius: var(--radius-lg);
    background: var(--accent-soft);
    font-size: 14px;
  }
  p {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
