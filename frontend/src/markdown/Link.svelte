<!-- @component A link is never an anchor: the webview must not navigate, and the user sees the address first. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { openFile } from "../changes/open";
  import { app } from "../state/app.svelte";
  import { destination } from "./lex";

  let { href, quote, children }: { href: string; quote?: string | null; children: Snippet } = $props();
  const { call, address, file } = $derived(destination(href));

  function follow() {
    if (call) app.source = { call, value: quote ?? undefined };
    else if (file) void openFile(file);
    else app.link = address;
  }
</script>

{#if call || address || file}
  <span
    role="link"
    tabindex="0"
    class={call ? "citation" : "link"}
    title={address ?? file ?? "Show the result that this comes from"}
    onclick={follow}
    onkeyup={(event) => event.key === "Enter" && follow()}
  >
    {@render children()}
  </span>
{:else}
  {@render children()}
{/if}

<style>
  .citation {
    padding: 1px 6px;
    border-radius: 6px;
    background: var(--accent-soft);
    color: var(--accent);
    font-size: 0.9em;
    cursor: pointer;
  }
</style>
