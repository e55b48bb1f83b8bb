<!-- @component A server's own question: a form, an address to open, or a request for the model. -->
<script lang="ts" module>
  /** What was typed in each open form, by its question. It is kept through "Decide later". */
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- Nothing is drawn from the map itself.
  const forms = new Map<string, Form>();

  function formFor({ id, schema }: InboxItem): Form {
    for (const other of forms.keys()) if (!questions.byId.has(other)) forms.delete(other);
    const form = forms.get(id) ?? new Form(schema);
    forms.set(id, form);
    return form;
  }
</script>

<script lang="ts">
  import { untrack } from "svelte";
  import type { InboxItem } from "../backend/api";
  import { Form } from "../forms/form.svelte";
  import SchemaForm from "../forms/SchemaForm.svelte";
  import Address from "../ui/Address.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count } from "../ui/format";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import AnswerButton from "./AnswerButton.svelte";
  import QuestionHeader from "./QuestionHeader.svelte";
  import { questions } from "./questions.svelte";
  import TimeLeft from "./TimeLeft.svelte";

  let { question, onclose }: { question: InboxItem; onclose: () => void } = $props();
  const { id, kind, server, message, url, maxTokens = 0 } = $derived(question);
  const form = $derived(kind === "form" && id ? untrack(() => formFor(question)) : undefined);
  const task = new Task();

  const { action, caution } = $derived.by(() => {
    if (kind === "form")
      return {
        action: "Send answer",
        caution: "Your answer goes to this server. Never give it a password or a card number here.",
      };
    if (kind === "address")
      return {
        action: "Open page",
        caution: "It opens in your browser. Assent does not see what you do there.",
      };
    return {
      action: "Approve",
      caution:
        "The model gets only the text above, and nothing from your conversation. " +
        `Its reply, of at most ${count(maxTokens, "token")}, goes to this server.`,
    };
  });

  const approve = () => task.run(() => questions.answer([{ id, answer: "approve", content: form?.json() }]));
  const decline = () => task.run(() => questions.answer([{ id, answer: "deny" }]));
</script>

<Dialog title="Question from {server}" closeLabel="Decide later" {onclose}>
  {#snippet header()}<QuestionHeader step={[question]} />{/snippet}
  {#if message}<TextBlock label="The server’s words" text={message} mono={false} />{/if}
  {#if url}<Address address={url} />{/if}
  {#if form}<SchemaForm {form} />{/if}
  <p class="muted small">{caution}</p>
  {#snippet footer()}
    {#if task.problem}<div class="failure"><ProblemNotice problem={task.problem} /></div>{/if}
    <TimeLeft {question} />
    <AnswerButton about={id} disabled={task.busy} onanswer={decline}>Decline</AnswerButton>
    <AnswerButton approves about={id} disabled={task.busy} onanswer={approve}>{action}</AnswerButton>
  {/snippet}
</Dialog>

<style>
  .failure {
    width: 100%;
  }
</style>
