<!-- @component The first line of a call, or of a run of calls: its risk, its text, and a button if it waits for an answer. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { Snippet } from "svelte";
  import type { InboxItem, result } from "../backend/api";
  import { questions } from "../questions/questions.svelte";
  import Button from "../ui/Button.svelte";
  import { classes, setting } from "../ui/classes";

  interface Props {
    call: result.Card;
    open: boolean;
    /** There is nothing to unfold yet. */
    disabled?: boolean;
    /** Lets the badges take a line of their own. */
    wrap?: boolean;
    question?: InboxItem;
    answerLabel?: string;
    children: Snippet;
  }

  let { call, open = $bindable(), disabled, wrap, question, answerLabel = "Answer", children }: Props = $props();
  const risk = $derived(call.setting ? setting : classes[call.class || "read_only"]);
</script>

<div class="row head">
  <button type="button" class={["row grow", { wrap }]} aria-expanded={open} {disabled} onclick={() => (open = !open)}>
    <span class="glyph" data-tone={risk.tone} title={risk.meaning}><risk.icon size={14} /></span>
    {@render children()}
    {#if !disabled}<span class="chevron muted"><ChevronRight size={14} /></span>{/if}
  </button>
  {#if question}<Button small onclick={() => questions.show(question)}>{answerLabel}</Button>{/if}
</div>

<style>
  .head {
    padding-right: 10px;
  }
  button {
    gap: 4px 10px;
    padding: 7px 0 7px 10px;
    border-radius: var(--radius);
    outline-offset: -2px;
  }
  .glyph {
    display: grid;
    flex: none;
    place-items: center;
    width: 26px;
    height: 26px;
    border-radius: 7px;
    background: var(--tone-soft);
    color: var(--tone);
  }
  .chevron {
    display: flex;
    margin-left: -4px;
  }
  [aria-expanded="true"] .chevron {
    rotate: 90deg;
  }
</style>
