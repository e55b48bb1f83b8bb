<!-- @component Shows a change set's net effect, and asks once whether to make it real. -->
<script lang="ts">
  import CircleSlash from "@lucide/svelte/icons/circle-slash";
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import type { inbox, InboxItem } from "../backend/api";
  import AllowChoice from "../questions/AllowChoice.svelte";
  import AnswerButton from "../questions/AnswerButton.svelte";
  import { questions } from "../questions/questions.svelte";
  import { askerOf } from "../questions/wording";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { baseName, whole } from "../ui/format";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ChangeTree from "./ChangeTree.svelte";
  import Preview from "./Preview.svelte";
  import { rowHeight } from "./TreeRow.svelte";
  import { Review } from "./review.svelte";

  let { question, approval }: { question: InboxItem; approval: inbox.Approval } = $props();
  // svelte-ignore state_referenced_locally (a set that changes gets a new dialog)
  const review = new Review(approval.changes ?? []);
  const { base } = review.tree;
  // It is set by the rows that show at first, so that unfolding one does not move the buttons.
  const height = Math.min(Math.max(260 + rowHeight * review.rows.length, 620), 820);
  const task = new Task();
  const { id, conversation = "" } = $derived(question);
  const offers = $derived(approval.offers.filter(({ block }) => !block));
  const ticked = $derived(review.ticked());
  const all = $derived(ticked === review.tree.entries.length);
  let rule = $state<string>();
  let wholePath = $state(false);
  let discarding = $state(false);

  const answer = (answer: Omit<inbox.Answer, "id">) => questions.answer([{ id, ...answer }]);
  const apply = () =>
    task.run(() =>
      answer({ answer: "approve", offer: offers.find(({ label }) => label === rule)?.id, ...review.choice }),
    );
  const keepTalking = () =>
    question.state === "paused" ? questions.putAside() : task.run(() => answer({ answer: "later" }));
</script>

<Dialog title="Review" size="wide" {height} closeLabel="Decide later" onclose={() => questions.putAside()}>
  {#snippet header()}
    <p class="muted small truncate">Not applied yet · {askerOf(question)}</p>
    <h2><Verbatim text={approval.sentence} /></h2>
  {/snippet}
  {#if approval.why}<div class="why"><Notice tone="warn" title={approval.why} /></div>{/if}
  <div class="panes">
    <div class="files">
      <button
        type="button"
        class="row base muted small"
        title={base}
        aria-expanded={wholePath}
        onclick={() => (wholePath = !wholePath)}
      >
        <FolderOpen size={14} /><Verbatim
          text={base ? `In ${wholePath ? base : baseName(base)}` : "In several folders"}
        />
      </button>
      <ChangeTree {review} />
    </div>
    {#key review.picked}
      {#if review.picked}<Preview {review} node={review.picked} {conversation} />{/if}
    {/key}
  </div>
  {#snippet footer()}
    <div class="stack foot">
      <ProblemNotice problem={task.problem} />
      <AllowChoice labels={offers.map(({ label }) => label)} bind:chosen={rule} />
      <div class="row wrap buttons">
        <p class="row grow small undo" data-tone={approval.undoable ? "ok" : "warn"}>
          {#if approval.undoable}<Undo2 size={14} />{:else}<CircleSlash size={14} />{/if}
          <span>
            {approval.undoNote}
            {#if ticked < review.possible}<span class="muted">Changes without a tick are dropped.</span>{/if}
          </span>
        </p>
        <Button variant="ghost" disabled={task.busy} onclick={() => (discarding = true)}>Discard…</Button>
        <AnswerButton about={id} disabled={task.busy} onanswer={keepTalking}>Keep talking</AnswerButton>
        <span class="apply">
          <AnswerButton approves about={id} disabled={task.busy || !ticked} onanswer={apply}>
            {all ? "Apply" : `Apply ${whole(ticked)} of ${whole(review.tree.entries.length)}`}
          </AnswerButton>
        </span>
      </div>
    </div>
  {/snippet}
</Dialog>

{#if discarding}
  <Confirm
    title="Discard all these changes?"
    action="Discard"
    danger
    onconfirm={() => answer({ answer: "deny" })}
    onclose={() => (discarding = false)}
  >
    <p>Your files stay exactly as they are. The work that went into the changes is lost.</p>
  </Confirm>
{/if}

<style>
  h2 {
    margin: 2px 0 4px;
    font-size: var(--text-xl);
    letter-spacing: -0.015em;
  }
  .why {
    padding: 0 22px 12px;
  }
  .panes.panes {
    display: grid;
    flex: 1 1 0;
    grid-template: 100% / minmax(0, 5fr) minmax(0, 7fr);
    min-height: 160px;
    border-top: 1px solid var(--line);
  }
  .files {
    display: flex;
    flex-direction: column;
    border-right: 1px solid var(--line);
    background: var(--bg);
  }
  .base {
    gap: 9px;
    padding: 8px 14px;
    border-bottom: 1px solid var(--line);
    outline-offset: -2px;
  }
  .foot {
    flex: 1;
    gap: 8px;
  }
  .buttons {
    justify-content: flex-end;
  }
  .undo {
    flex-basis: 160px;
    color: var(--tone);
  }
  .apply {
    display: grid;
    min-width: 150px;
    font-variant-numeric: tabular-nums;
  }
  @media (width < 700px) {
    .panes.panes {
      flex: none;
      grid-template: 200px auto / minmax(0, 1fr);
    }
    .files {
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }
  }
</style>
