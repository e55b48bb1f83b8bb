<script lang="ts">
  import type { catalog } from "../../backend/api";
  import { app } from "../../state/app.svelte";
  import Button from "../../ui/Button.svelte";
  import Dialog from "../../ui/Dialog.svelte";
  import { whole } from "../../ui/format";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import Spinner from "../../ui/Spinner.svelte";
  import { Task } from "../../ui/task.svelte";
  import { toast } from "../../ui/toast.svelte";
  import EditDialog from "../EditDialog.svelte";
  import Trouble from "../Trouble.svelte";
  import { usable } from "./groups";
  import LaunchStep from "./LaunchStep.svelte";
  import type { Review } from "./review.svelte";
  import ToolsStep from "./ToolsStep.svelte";

  let { review = $bindable(), onclose }: { review: Review; onclose: () => void } = $props();
  const { name, offer } = $derived(review);
  const launch = $derived(review.launch.value);
  const server = $derived(app.overview.servers.find((each) => each.name === name));
  const tools = $derived(offer?.value?.tools.filter(usable) ?? []);
  const on = $derived(tools.filter((line) => !review.choice(line).off).length);
  const accepting = new Task();
  let editing = $state(false);
  const description = $derived.by(() => {
    if (!offer) return "Step 1 of 2: check what it is, and what it can reach.";
    return offer.problem ? "Its tools could not be listed yet." : "Step 2 of 2: choose the tools that Assent may use.";
  });

  async function accept(shown: catalog.Review) {
    await review.accept(shown);
    toast(`${name} is ready to use.`);
    onclose();
  }

  $effect(() => {
    const shown = review;
    return () => shown.stop();
  });

  function start() {
    accepting.problem = undefined;
    void review.start();
  }
</script>

<!-- Each step is a new dialog, so that the focus never rests on a button whose meaning has changed. -->
{#key offer}
  <Dialog title="Review {name}" {description} size="large" {onclose}>
    {#if !offer}
      <ProblemNotice problem={review.launch.problem} />
      {#if launch}<LaunchStep
          name={review.name}
          {launch}
          bind:choosing={review.choosingReach}
          onchange={(change) => review.change(change)}
          onedit={() => (editing = true)}
          onrecheck={() => review.recheck()}
        />{/if}
    {:else if offer.value}
      <ToolsStep {review} offer={offer.value} />
    {:else if offer.problem && server}
      <Trouble
        {server}
        problem={offer.problem}
        reach={launch?.reach}
        onretry={start}
        onchange={(change) => review.change(change)}
        onedit={() => (editing = true)}
      />
    {:else}
      <div class="waiting" role="status">
        <Spinner size={20} />
        <p>Asking {name} what it offers…</p>
        {#if launch?.local}<p class="muted small">A first start can take a minute, if it has to be downloaded.</p>{/if}
      </div>
    {/if}
    {#snippet footer()}
      {#if accepting.problem}
        <div class="failure">
          <ProblemNotice problem={accepting.problem}>
            {#snippet actions()}<Button small onclick={start}>Review again</Button>{/snippet}
          </ProblemNotice>
        </div>
      {/if}
      {#if offer}<Button variant="ghost" onclick={() => review.change({})}>Back</Button>{/if}
      <span class="grow"></span>
      {#if tools.length}
        <span class="muted small" role="status">{whole(on)} of {whole(tools.length)} on</span>
      {/if}
      <Button onclick={onclose}>Not now</Button>
      {#if !offer}
        <Button variant="primary" disabled={!review.startable} onclick={start}>
          {launch?.local === false ? "Connect" : "Start"} and see its tools
        </Button>
      {:else if offer.value}
        {const shown = $derived(offer.value)}
        <Button
          variant="primary"
          busy={accepting.busy}
          disabled={review.asking.busy}
          onclick={() => accepting.run(() => accept(shown))}
        >
          Accept
        </Button>
      {/if}
    {/snippet}
  </Dialog>
{/key}
{#if editing && server}
  <EditDialog {name} entry={server.entry} onsaved={() => review.recheck()} onclose={() => (editing = false)} />
{/if}

<style>
  .waiting {
    display: grid;
    gap: 8px;
    justify-items: center;
    padding: 56px 0;
  }
  .failure {
    width: 100%;
  }
</style>
