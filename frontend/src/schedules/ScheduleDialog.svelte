<!-- @component Makes or changes a schedule. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import { untrack } from "svelte";
  import type { RuleForm } from "../backend/api";
  import { backend } from "../backend/backend";
  import NewRule from "../rules/NewRule.svelte";
  import { app } from "../state/app.svelte";
  import BudgetFields from "../settings/BudgetFields.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Select from "../ui/Select.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import TextField from "../ui/TextField.svelte";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { unsaved, type Form } from "./form.svelte";
  import ToolFields from "./ToolFields.svelte";
  import WhenFields from "./WhenFields.svelte";
  import { moment } from "./wording";

  let { form = $bindable(), onclose }: { form: Form; onclose: () => void } = $props();
  let addingRule = $state(false);
  const unusual = untrack(() => form.limited || form.rules.length > 0 || Object.values(form.budget).some(Boolean));

  const { models, workspace } = $derived(app.overview);
  const modelChoices = $derived([
    { value: "", label: "The default model" },
    ...models.map(({ name }) => ({ value: name, label: name })),
    ...(form.model && !models.some(({ name }) => name === form.model)
      ? [{ value: form.model, label: `${form.model} (removed)` }]
      : []),
  ]);

  async function addRule(add: RuleForm) {
    form.rules.push({ add, rule: await backend.PreviewRule(add) });
  }

  async function save() {
    const { next } = await backend.SaveSchedule(form.value);
    if (unsaved[workspace.id] === form) unsaved[workspace.id] = undefined;
    toast(next[0] ? `Saved. The next run is on ${moment(next[0])}.` : "Saved. The schedule is still paused.");
  }
</script>

<Confirm
  title={form.id ? "Edit schedule" : "New schedule"}
  action={form.id ? "Save" : "Make this schedule"}
  size="medium"
  disabled={!form.complete}
  onconfirm={save}
  {onclose}
>
  <TextField label="Name" placeholder="Weekly report" autofocus bind:value={form.name} />
  <TextArea
    label="What to do"
    hint="Each run is a new conversation, so say all that it needs to know."
    placeholder="Summarise last week’s notes into a new file in Reports."
    rows={3}
    bind:value={form.prompt}
  />
  <WhenFields bind:when={form.when} />
  <Disclosure label="Model, tools, rules and budget" open={unusual}>
    <div class="stack">
      <Select label="Model" options={modelChoices} bind:value={form.model} />
      <BudgetFields bind:budget={form.budget} />
      <ToolFields bind:limited={form.limited} bind:tools={form.tools} />
      <div class="stack tight" role="group" aria-label="Rules">
        <div class="row">
          <p class="grow label">Rules</p>
          <Button small icon={Plus} onclick={() => (addingRule = true)}>Add a rule…</Button>
        </div>
        {#each form.rules as { rule }, i (rule)}
          <div class="row">
            <p class="grow">
              <Verbatim text={rule.sentence + (rule.tool ? ` (${rule.server})` : "")} />
              {#if rule.gap}<span class="muted small"><Verbatim text={rule.gap} /></span>{/if}
            </p>
            <Button small variant="ghost" aria-label="Remove: {rule.sentence}" onclick={() => form.rules.splice(i, 1)}>
              Remove
            </Button>
          </div>
        {/each}
        <p class="muted small">
          The workspace’s blocks hold here too, but only the schedule’s own rules allow anything. Without one, every
          change waits for you in the Inbox. Sending always does.
        </p>
      </div>
    </div>
  </Disclosure>
</Confirm>

{#if addingRule}<NewRule onmake={addRule} onclose={() => (addingRule = false)} />{/if}

<style>
  .label {
    font-weight: 500;
  }
</style>
