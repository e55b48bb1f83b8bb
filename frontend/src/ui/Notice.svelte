<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import Info from "@lucide/svelte/icons/info";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Snippet } from "svelte";
  import type { Icon, Tone } from "./types";

  interface Props {
    tone?: Tone;
    icon?: Icon;
    title?: string;
    children?: Snippet;
    actions?: Snippet;
  }

  let { tone = "neutral", icon, title, children, actions }: Props = $props();
  const icons = { neutral: Info, accent: Info, ok: CircleCheck, warn: TriangleAlert, danger: CircleAlert };
  const Glyph = $derived(icon ?? icons[tone]);
</script>

<div class="notice" data-tone={tone} role={tone === "danger" || tone === "warn" ? "alert" : "status"}>
  <span><Glyph size={16} /></span>
  <div class="grow">
    {#if title}<p class="title">{title}</p>{/if}
    {@render children?.()}
    {#if actions}<div class="row wrap">{@render actions()}</div>{/if}
  </div>
</div>

<style>
  .notice {
    display: flex;
    gap: 9px;
    padding: 9px 12px;
    border-radius: var(--radius);
    background: var(--tone-soft);
    overflow-wrap: anywhere;
  }
  span {
    display: flex;
    padding-top: 2px;
    color: var(--tone);
  }
  .title {
    font-weight: 600;
  }
  .row:has(:global(*)) {
    margin: 8px 0 2px;
  }
</style>
