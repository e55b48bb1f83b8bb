<!-- @component Closes a turn: why it ended early and the next step, then what can be done with it. -->
<script lang="ts">
  import RefreshCw from "@lucide/svelte/icons/refresh-cw";
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import { untrack } from "svelte";
  import type * as api from "../backend/api";
  import UndoDialog from "../calls/UndoDialog.svelte";
  import { manageUsage } from "../models/chatgpt";
  import { questions } from "../questions/questions.svelte";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import CopyButton from "../ui/CopyButton.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import Notice from "../ui/Notice.svelte";
  import type { Chat } from "./chat.svelte";
  import { answerOf } from "./rows";
  import { total } from "./transcript.svelte";
  import UsageNote from "./UsageNote.svelte";

  let { chat, turn, end, last }: { chat: Chat; turn: string; end: api.chat.End; last: boolean } = $props();
  let dialog = $state<"undo" | "model">();
  const close = () => (dialog = undefined);

  const early = {
    stopped: { cause: "Stopped.", next: "Continue" },
    step_limit: { cause: "This is taking many steps, so Assent paused.", next: "Continue" },
    budget: { cause: "This turn has used its budget.", next: "Continue" },
    repeating: { cause: "The model kept repeating a call that gave the same result.", next: "Continue" },
    expired: { cause: "A question went unanswered, so Assent paused.", next: "Continue" },
    waiting: { cause: "Assent paused to ask you something.", next: "Continue" },
    length: { cause: "The answer reached the model’s length limit.", next: "Continue" },
    error: { cause: "The model did not answer.", next: "Try again" },
  };

  const items = $derived(chat.transcript.turns[turn] ?? []);
  // A turn that was continued has several ends, and the last speaks for all.
  const closes = $derived(items.at(-1)?.end === end);
  const usage = $derived(total(items.flatMap((item) => item.end?.usage ?? [])));
  const cost = $derived(items.reduce((sum, item) => sum + (item.end?.spending?.used.dollars ?? 0), 0));
  const answer = $derived(answerOf(items));
  const writes = $derived(items.filter(({ call }) => call?.changed).length);
  // Go's words for a pause are written for the command line too. Here the button is the remedy.
  const problem = $derived(["error", "length", "budget", "repeating"].includes(end.reason) ? end.problem : undefined);
  const open = $derived(last && !chat.running);
  // While a question holds the turn up, the notice that leads to it speaks instead.
  const waits = $derived(last && (end.reason === "expired" || end.reason === "waiting") && !!questions.of(chat.id));
</script>

{#if end.reason !== "finished" && !waits}
  {const { cause, next } = $derived(early[end.reason])}
  {#if open}
    <div class="early">
      <Notice tone={end.reason === "error" ? "danger" : "neutral"} title={problem?.cause ?? cause}>
        {#if problem?.remedy}<p>{problem.remedy}</p>{/if}
        {#snippet actions()}
          {#if problem?.kind === "usage_limit"}
            <Button small variant="primary" onclick={manageUsage}>Manage usage</Button>
          {/if}
          <Button small onclick={() => chat.resume()}>{next}</Button>
          {#if end.reason === "error"}<Button small variant="ghost" onclick={() => (dialog = "model")}>
              Model settings
            </Button>{/if}
          {#if end.reason === "budget"}<Button small variant="ghost" onclick={() => app.go("settings")}>
              Budget settings
            </Button>{/if}
        {/snippet}
      </Notice>
    </div>
  {:else}
    <p class="early muted small">{problem?.cause ?? cause}</p>
  {/if}
{/if}
{#if closes}<div class="row tools">
    {#if answer}<CopyButton text={answer} label="Copy answer" />{/if}
    {#if open && answer}<IconButton label="Regenerate" icon={RefreshCw} onclick={() => chat.regenerate()} />{/if}
    {#if writes > 1}<Button small variant="ghost" icon={Undo2} onclick={() => (dialog = "undo")}>
        Undo this turn
      </Button>{/if}
    <span class="row usage"><UsageNote {usage} {cost} /></span>
  </div>{/if}
{#if dialog === "undo"}
  <UndoDialog id={turn} onclose={close} />
{:else if dialog === "model"}
  {#await import("../models/ModelDialog.svelte") then { default: ModelDialog }}
    <ModelDialog model={untrack(() => chat.answerer)} onclose={close} />
  {/await}
{/if}

<style>
  .early {
    margin: 6px 0 4px;
  }
  .tools {
    gap: 0;
    margin-left: -6px;
  }
  .usage {
    margin-left: 6px;
  }
</style>
