<script lang="ts">
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import Eye from "@lucide/svelte/icons/eye";
  import Square from "@lucide/svelte/icons/square";
  import { onEvent } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { fromPaste, fromPath } from "./attachments";
  import type { Chat } from "./chat.svelte";
  import Chip from "./Chip.svelte";
  import ComposerOptions from "./ComposerOptions.svelte";
  import { sends } from "./keys";
  import type Commands from "./Commands.svelte";

  let { chat }: { chat: Chat } = $props();
  let box = $state<HTMLElement>();
  let dragging = $state(false);
  let commands = $state<ReturnType<typeof Commands>>();
  const commanding = $derived(/^\/\S*$/.test(chat.draft));

  $effect(() => onEvent("drop", ({ paths = [] }) => chat.attach(...paths.map(fromPath))));

  function send() {
    box?.focus();
    if (chat.answerer) void chat.send();
    else app.addingModel = true;
  }

  function onkeydown(event: KeyboardEvent) {
    if (commands?.handle(event)) event.preventDefault();
    else if (sends(event)) {
      event.preventDefault();
      send();
    }
  }

  async function onpaste(event: ClipboardEvent) {
    const pasted = event.clipboardData && fromPaste(event.clipboardData);
    if (!pasted) return;
    event.preventDefault();
    chat.attach(...(await pasted));
  }

  $effect(() => {
    void chat.proposals;
    box?.focus();
  });
</script>

<svelte:window
  ondragover={({ dataTransfer }) => (dragging = !!dataTransfer?.types.some((type) => /^Files$|uri-list/.test(type)))}
  ondragleave={() => (dragging = false)}
  ondrop={() => (dragging = false)}
/>

<div class={["composer", { dragging }]}>
  {#if commanding}
    {#await import("./Commands.svelte") then { default: Commands }}<Commands {chat} bind:this={commands} />{/await}
  {/if}
  {#if chat.attachments.length + chat.reveals.length}
    <ul class="plain row wrap" aria-label="Attachments">
      {#each chat.attachments as attachment (attachment)}
        <Chip name={attachment.name} onremove={() => chat.detach(attachment)} />
      {/each}
      {#each chat.reveals as reveal (reveal)}
        <Chip
          name="Reveals {reveal.mask}"
          icon={Eye}
          onremove={() => (chat.reveals = chat.reveals.filter((each) => each !== reveal))}
        />
      {/each}
    </ul>
  {/if}
  <!-- The hidden copy of the text gives the box its height, with no measuring at each key. -->
  <div class="text" data-text={chat.draft.slice(0, 2000)}>
    <textarea
      aria-label="Message"
      rows="1"
      placeholder={dragging ? "Drop to attach" : chat.running ? "Add to what you asked…" : "Ask Assent…"}
      bind:value={() => chat.draft, (text) => (chat.draft = text)}
      {onkeydown}
      {onpaste}
      bind:this={box}></textarea>
  </div>
  <div class="row bar">
    <ComposerOptions {chat} />
    {#if chat.running}
      {#if !chat.empty}
        <button type="button" class="go" aria-label="Queue" title="Send with the next step" onclick={send}>
          <ArrowUp size={17} />
        </button>
      {/if}
      <button type="button" class="go" aria-label="Stop" title="Stop" onclick={() => chat.stop()}>
        <Square size={11} fill="currentColor" />
      </button>
    {:else}
      <button type="button" class="go" aria-label="Send" title="Send" disabled={chat.empty} onclick={send}>
        <ArrowUp size={17} />
      </button>
    {/if}
  </div>
</div>

<style>
  .composer {
    position: relative;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-lg);
    background: var(--surface);
    box-shadow: var(--shadow-sm);
  }
  .composer:has(textarea:focus) {
    border-color: var(--accent);
  }
  .composer.dragging {
    border: 1px dashed var(--accent);
    background: var(--accent-soft);
  }
  ul {
    max-height: 90px;
    padding: 10px 10px 0;
    overflow: auto;
  }
  .text {
    position: relative;
    font-size: 14px;
  }
  .text::after,
  textarea {
    padding: 12px 15px 6px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .text::after {
    content: attr(data-text) " ";
    display: block;
    max-height: 34vh;
    overflow: hidden;
    visibility: hidden;
  }
  textarea {
    position: absolute;
    width: 100%;
    height: 100%;
    border: 0;
    outline: none;
    background: none;
    resize: none;
  }
  .bar {
    gap: 2px;
    padding: 2px 8px 8px;
  }
  .go {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 30px;
    margin-left: auto;
    border-radius: 50%;
    background: var(--accent-fill);
    color: var(--on-accent);
  }
  .go + .go {
    margin-left: 6px;
  }
  .go:disabled {
    background: var(--selected);
    color: var(--muted);
  }
</style>
