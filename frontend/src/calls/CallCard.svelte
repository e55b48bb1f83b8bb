<script lang="ts">
  import Info from "@lucide/svelte/icons/info";
  import type { chat, result } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Badge from "../ui/Badge.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import CallHead from "./CallHead.svelte";
  import CallResult from "./CallResult.svelte";
  import ChangedFiles from "./ChangedFiles.svelte";
  import FolderOffer from "./FolderOffer.svelte";
  import Resolve from "./Resolve.svelte";
  import { questionOf, standingOf, standings } from "./status";

  interface Props {
    call: result.Card;
    open?: boolean;
    /** Adds a masked value to what the next message discloses. */
    onreveal?: (reveal: chat.Reveal) => void;
  }

  let { call, open = false, onreveal }: Props = $props();
  const { id } = $derived(call);
  const question = $derived(questionOf(call));
  const status = $derived(standingOf(call));
  const { word, icon, tone } = $derived(standings[status]);
  const isReview = $derived(call.server === "folders" && call.tool === "apply_changes");
  // A call's remedy is addressed to the model, and so is the cause of a denial. Neither is shown.
  const cause = $derived(["asking", "denied", "expired", "waiting"].includes(status) ? "" : call.problem?.cause);
  const why = $derived(question || (cause && call.why?.startsWith(cause)) ? "" : call.why);
  const troubled = $derived(
    (status === "failed" || status === "blocked") &&
      app.overview.servers.some(({ name, state, withheld }) => name === call.server && (state !== "ready" || withheld)),
  );
  const ended = $derived(!["asking", "queued", "running"].includes(status));
</script>

<div class="call" role="group" aria-label="Call to {call.tool}">
  <CallHead {call} bind:open disabled={!ended} {question} answerLabel={isReview ? "Review" : undefined}>
    <span class={["grow", { open }]}>
      <span class="summary"><Verbatim text={call.summary || call.tool} /></span>
      <span class="source muted">
        <Verbatim text={(isReview ? [why] : [call.server, call.tool, why]).filter(Boolean).join(" · ")} />
      </span>
    </span>
    <Badge {tone} {icon}>{isReview && status === "denied" ? "Not applied" : word}</Badge>
  </CallHead>
  {#if status === "running" && call.progress}
    {const { done, total, message } = $derived(call.progress)}
    <div class="part row muted small">
      {#if total}<progress max={total} value={done} aria-label="Progress"></progress>{/if}
      <span class="truncate">{message}</span>
    </div>
  {/if}
  {#if status === "running" && call.output}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="output well" role="group" aria-label="Output" tabindex="0">
      <Verbatim mono text={call.output.trimEnd()} />
    </div>
  {/if}
  {#if cause}
    <p class="part small">
      <Verbatim text={cause} />
      {#if troubled}<button type="button" class="link" onclick={() => app.go("servers", call.server)}>
          Check the server
        </button>{/if}
    </p>
  {/if}
  {#if status === "blocked" && call.server !== "folders"}<FolderOffer {call} />{/if}
  {#each call.notices as notice, index (index)}
    <p class="part notice small"><Info size={13} /><Verbatim text={notice} /></p>
  {/each}
  {#if status === "unknown"}<div class="part"><Resolve {id} /></div>{/if}
  {#if call.changed}<div class="files stack tight"><ChangedFiles {id} changed={call.changed} {open} /></div>{/if}
  {#if open && ended}<div class="detail stack">
      <Loaded from={backend.CallDetail(id)}>
        {#snippet children(detail)}<CallResult {detail} {onreveal} card={call} />{/snippet}
      </Loaded>
    </div>{/if}
</div>

<style>
  .call {
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .summary,
  .source {
    display: -webkit-box;
    overflow: hidden;
    line-height: 1.35;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: var(--lines);
    line-clamp: var(--lines);
  }
  .summary {
    --lines: 2;
  }
  .source {
    --lines: 1;
    font-size: var(--text-xs);
  }
  .open :is(.summary, .source) {
    display: block;
  }
  .part {
    max-height: 160px;
    padding: 0 10px 8px 46px;
    overflow: auto;
  }
  /* A reversed column keeps its end in view as it grows. */
  .output {
    display: flex;
    flex-direction: column-reverse;
    max-height: 150px;
    margin: 0 10px 10px 46px;
  }
  .notice {
    display: flex;
    gap: 5px;
    color: var(--warn);
  }
  .notice :global(svg) {
    margin-top: 3px;
  }
  .files {
    gap: 2px;
    padding: 0 10px 8px;
  }
  progress {
    flex: none;
    accent-color: var(--accent-fill);
  }
  .detail {
    gap: 10px;
    padding: 12px;
    border-top: 1px solid var(--line);
  }
</style>
