<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { inbox, InboxItem } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import Tick from "../ui/Tick.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ApprovalDetails from "./ApprovalDetails.svelte";
  import BlockMenu from "./BlockMenu.svelte";
  import type { Decision } from "./decision.svelte";
  import { riskOf, warningsOf } from "./wording";

  let { decision, question, approval }: { decision: Decision; question: InboxItem; approval: inbox.Approval } =
    $props();
  let open = $state(false);
  const risk = $derived(riskOf(approval));
  // Calls to one tool can share their sentence, and then only the arguments tell them apart.
  const glimpse = $derived(
    approval.fields
      .filter(({ role }) => role !== "path")
      .slice(0, 6)
      .map(({ name, value }) => `${name}: ${value.slice(0, 100).replace(/\s+/g, " ")}`)
      .join(" · "),
  );
</script>

<li>
  <div class="head">
    <label>
      <Tick
        label={approval.sentence}
        checked={decision.isTicked(question)}
        onchange={(ticked) => decision.tick([question], ticked)}
      />
    </label>
    <button type="button" class="row grow" aria-expanded={open} onclick={() => (open = !open)}>
      <span class="grow lines">
        <Verbatim text={approval.sentence} />
        {#if glimpse}<span class="glimpse truncate muted small"><Verbatim text={glimpse} /></span>{/if}
        {#each warningsOf(question) as warning, index (index)}
          <span class="warning small"><TriangleAlert size={13} /><Verbatim text={warning} /></span>
        {/each}
      </span>
      <Badge tone={risk.tone} icon={risk.icon} title={risk.meaning}>
        {risk.word}{approval.undoNote && !approval.undoable ? " · no undo" : ""}
      </Badge>
      <span class="chevron muted"><ChevronRight size={14} /></span>
    </button>
  </div>
  {#if open}
    <div class="stack details">
      <ApprovalDetails {approval} />
      <div class="row">
        <span class="grow muted small"><Verbatim text="{question.server} · {question.tool}" /></span>
        <BlockMenu small offers={approval.offers} onblock={(offer) => decision.block(question, offer)} />
      </div>
    </div>
  {/if}
</li>

<style>
  li {
    border-top: 1px solid var(--line);
  }
  .head {
    display: flex;
  }
  .head:hover {
    background: var(--hover);
  }
  label {
    display: flex;
    padding: 10px 12px;
  }
  button {
    align-items: flex-start;
    padding: 7px 10px 7px 0;
    outline-offset: -2px;
  }
  .head :global(:is(input, button)) {
    scroll-margin-top: 48px;
  }
  .lines {
    display: grid;
  }
  .glimpse :global(span) {
    white-space: nowrap;
  }
  .warning {
    display: flex;
    gap: 5px;
    color: var(--warn);
  }
  .warning :global(svg) {
    margin-top: 3px;
  }
  .chevron {
    display: flex;
    margin-top: 3px;
  }
  [aria-expanded="true"] .chevron {
    rotate: 90deg;
  }
  .details {
    gap: 10px;
    padding: 2px 12px 12px 39px;
  }
</style>
