<!-- @component A modal dialog that is open for as long as it is mounted. Put `autofocus` on its first field. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Snippet } from "svelte";
  import IconButton from "./IconButton.svelte";

  interface Props {
    title: string;
    description?: string;
    /** A wide dialog's content reaches its edges. */
    size?: "small" | "medium" | "large" | "wide";
    /** Fixes the height, as far as the window allows, so that the footer stays put when the content changes. */
    height?: number;
    /** Called on Escape and by the close button. */
    onclose: () => void;
    closeLabel?: string;
    /** Makes the dialog a form, which a footer button of type submit sends. */
    onsubmit?: () => void;
    /** Stands in for the visible title. */
    header?: Snippet;
    children?: Snippet;
    footer?: Snippet;
  }

  let {
    title,
    description,
    size = "medium",
    height,
    onclose,
    closeLabel,
    onsubmit,
    header,
    children,
    footer,
  }: Props = $props();
  let scrolled = $state(false);

  function open(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    // Left alone, the focus lands on a button, where a key meant for the page would press it. On the body, keys scroll.
    // In a low window the whole form scrolls, and WebKit would move past the title to show a focused body.
    const form = dialog.querySelector("form");
    const scrolling = form && form.scrollHeight > form.clientHeight ? form : dialog.querySelector<HTMLElement>(".body");
    const first = dialog.querySelector<HTMLElement>("[autofocus]") ?? scrolling;
    (first ?? dialog).focus({ preventScroll: true });
    return () => {
      dialog.close();
      const back = opener?.isConnected && opener !== document.body ? opener : document.querySelector("main h1");
      if (back instanceof HTMLElement) back.focus({ preventScroll: true });
    };
  }

  function instead(action?: () => void) {
    return (event: Event) => {
      event.preventDefault();
      action?.();
    };
  }
</script>

<dialog class={size} aria-label={title} tabindex="-1" oncancel={instead(onclose)} {@attach open}>
  <form tabindex="-1" style:height={height && `${height}px`} onsubmit={instead(onsubmit)}>
    <header class={{ scrolled }}>
      <div class="grow">
        {#if header}{@render header()}{:else}<h2>{title}</h2>{/if}
        {#if description}<p class="muted">{description}</p>{/if}
      </div>
      <IconButton label={closeLabel ?? "Close"} icon={X} onclick={onclose} />
    </header>
    {#if children}
      <div class="body stack" tabindex="-1" onscroll={(event) => (scrolled = event.currentTarget.scrollTop > 0)}>
        {@render children()}
      </div>
    {/if}
    {#if footer}<footer class="row wrap">{@render footer()}</footer>{/if}
  </form>
</dialog>

<style>
  dialog {
    width: 580px;
    max-width: calc(100vw - 32px);
    max-height: none;
    padding: 0;
    overflow: hidden;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-lg);
    background: var(--surface);
    color: var(--text);
    font: var(--text-md) / 1.5 var(--font);
    white-space: normal;
    box-shadow: var(--shadow);
  }
  dialog.small {
    width: 430px;
  }
  dialog.large {
    width: 760px;
  }
  dialog.wide {
    width: 1060px;
  }
  .wide .body {
    gap: 0;
    padding: 0;
  }
  dialog::backdrop {
    background: light-dark(#10101440, #00000073);
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: calc(100vh - 40px);
  }
  header {
    display: flex;
    gap: 12px;
    padding: 16px 14px 10px 22px;
    border-bottom: 1px solid transparent;
    overflow-wrap: anywhere;
  }
  .scrolled {
    border-color: var(--line);
  }
  h2 {
    padding: 4px 0;
    font-size: 16px;
  }
  .body {
    flex-grow: 1;
    padding: 4px 22px 20px;
    overflow: auto;
  }
  .body > :global(*) {
    flex-shrink: 0;
  }
  footer {
    flex: none;
    justify-content: flex-end;
    padding: 12px 22px;
    border-top: 1px solid var(--line);
    background: var(--bg);
  }
  /* With little height, a fixed header and footer would leave no room for what they are about. */
  @media (height < 420px) {
    dialog {
      max-width: calc(100vw - 16px);
    }
    form {
      max-height: calc(100vh - 16px);
      overflow: auto;
    }
    .body {
      overflow: visible;
    }
  }
</style>
