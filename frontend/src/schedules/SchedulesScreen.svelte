<script lang="ts">
  import CalendarClock from "@lucide/svelte/icons/calendar-clock";
  import Plus from "@lucide/svelte/icons/plus";
  import { backend } from "../backend/backend";
  import { questions } from "../questions/questions.svelte";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Notice from "../ui/Notice.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { toastProblem } from "../ui/toast.svelte";
  import { Form, unsaved } from "./form.svelte";
  import ScheduleDialog from "./ScheduleDialog.svelte";
  import ScheduleRow from "./ScheduleRow.svelte";

  // The inbox is read anew whenever a run begins or ends, in any process.
  const schedules = live(() => (void questions.open, backend.Schedules()));
  const timer = live(backend.Timer);
  const all = $derived(schedules.value ?? []);
  let form = $state.raw<Form>();
  let agreeing = $state(false);

  // The subject is a conversation that is to be repeated.
  $effect(() => {
    if (!app.subject) return;
    backend.DraftSchedule(app.subject).then((draft) => (form = new Form(draft)), toastProblem);
    app.subject = undefined;
  });

  function begin() {
    form = unsaved[app.overview.workspace.id] ??= new Form();
  }
</script>

{#snippet add()}
  <Button variant="primary" icon={Plus} onclick={begin}>New schedule…</Button>
{/snippet}

<Page
  title="Schedules"
  description="Work that goes on while you are away. A run never waits: its changes and questions go to the Inbox."
  actions={all.length ? add : undefined}
>
  <ProblemNotice problem={schedules.problem ?? timer.problem} />
  {#if timer.value?.on}
    <Notice tone="ok" title="Schedules also run while Assent is closed.">
      {#snippet actions()}<Button small onclick={() => backend.SetTimer(false)}>Only while it is open</Button>{/snippet}
    </Notice>
  {:else if timer.value && all.length}
    <Notice title="Schedules run only while Assent is open.">
      <p>One that is missed runs once, when you next open it.</p>
      {#snippet actions()}<Button small onclick={() => (agreeing = true)}>Also while it is closed…</Button>{/snippet}
    </Notice>
  {/if}
  {#if all.length}
    <ul class="list" aria-label="Schedules">
      {#each all as schedule (schedule.id)}
        <li><ScheduleRow {schedule} onedit={() => (form = new Form(schedule))} /></li>
      {/each}
    </ul>
  {:else if schedules.value}
    <EmptyState
      icon={CalendarClock}
      title="No schedules yet"
      description="Have a report written every Monday, or your downloads sorted each night. You can also ask for one in a conversation."
    >
      {@render add()}
    </EmptyState>
  {/if}
</Page>

{#if form}<ScheduleDialog bind:form onclose={() => (form = undefined)} />{/if}

{#if agreeing}
  <Confirm
    title="Run schedules while Assent is closed?"
    action="Allow"
    onconfirm={() => backend.SetTimer(true)}
    onclose={() => (agreeing = false)}
  >
    <p>
      Your computer will start Assent in the background, through {timer.value?.means}, to run what is due in any
      workspace. Runs use your model, which may cost money.
    </p>
    <p class="muted">You must be signed in to the computer. It is not woken, and nothing stays running in between.</p>
  </Confirm>
{/if}
