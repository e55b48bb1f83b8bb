<script lang="ts">
  import CalendarClock from "@lucide/svelte/icons/calendar-clock";
  import Pause from "@lucide/svelte/icons/pause";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Play from "@lucide/svelte/icons/play";
  import Trash from "@lucide/svelte/icons/trash";
  import type { Schedule, store } from "../backend/api";
  import { backend } from "../backend/backend";
  import { chats } from "../chat/chats.svelte";
  import { app } from "../state/app.svelte";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Item from "../ui/Item.svelte";
  import Menu from "../ui/Menu.svelte";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { moment, moments, outcomes, sentence } from "./wording";

  let { schedule, onedit }: { schedule: Schedule; onedit: () => void } = $props();
  let removing = $state(false);
  const { id, name, prompt, words, next, paused, failures, runs, warnings } = $derived(schedule);
  const running = $derived(runs[0]?.outcome === "running");

  const items = $derived([
    { label: "Edit…", icon: Pencil, action: onedit },
    {
      label: paused ? "Resume" : "Pause",
      icon: paused ? Play : Pause,
      action: () => backend.PauseSchedule(id, !paused),
    },
    { label: "Remove…", icon: Trash, danger: true, divided: true, action: () => (removing = true) },
  ]);

  async function visit({ conversation }: store.Run) {
    await app.refresh(); // Another process may have made it.
    chats.open(conversation);
  }
</script>

<Item icon={paused ? Pause : CalendarClock} tone={paused ? "warn" : "accent"} title={name}>
  <p class="truncate"><Verbatim text={prompt} /></p>
  <p>{sentence(words)}</p>
  {#if next.length}
    <p>Next: {moments(next)}</p>
  {:else if failures >= 3}
    <p>It was paused after {failures} failures in a row.</p>
  {/if}
  {#snippet end()}
    {#if paused}<Badge tone="warn">Paused</Badge>{/if}
    <Button small busy={running} aria-label="Run now: {name}" onclick={() => void backend.RunSchedule(id)}>
      {running ? "Running" : "Run now"}
    </Button>
    <Menu label="Options for the schedule {name}" {items} />
  {/snippet}
</Item>
{#if warnings.length || runs[0]}
  <div class="below stack tight">
    {#each warnings as warning (warning)}<Notice tone="warn"><p><Verbatim text={warning} /></p></Notice>{/each}
    {#if runs[0]}
      <Disclosure label="Last run: {moment(runs[0].started)} · {outcomes[runs[0].outcome].word}">
        {#each runs as run (run.id)}
          {const { word, tone } = $derived(outcomes[run.outcome])}
          <div class="row small">
            <span class="time">{moment(run.started)}</span>
            <Badge {tone}>{word}</Badge>
            <span class="grow muted"><Verbatim text={run.cause ?? ""} /></span>
            {#if run.conversation}
              <Button
                small
                variant="ghost"
                aria-label="Open the run of {moment(run.started)}"
                onclick={() => visit(run)}
              >
                Open
              </Button>
            {/if}
          </div>
        {/each}
      </Disclosure>
    {/if}
  </div>
{/if}

{#if removing}
  <Confirm
    title="Remove “{name}”?"
    action="Remove"
    danger
    onconfirm={() => backend.RemoveSchedule(id)}
    onclose={() => (removing = false)}
  >
    <p>It will not run again, and its rules go with it. Its conversations, and the questions that they left, stay.</p>
  </Confirm>
{/if}

<style>
  .below {
    margin: 4px 0 0 40px;
  }
  .time {
    flex: none;
    min-width: 11em;
  }
</style>
