<!-- @component A server's own question: a form, an address to open, or a request for the model. -->
<script lang="ts">
  import type { inbox } from "../backend/api";
  import { Form } from "../tools/form.svelte";
  import SchemaForm from "../tools/SchemaForm.svelte";
  import Address from "../ui/Address.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count } from "../ui/format";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import ApproveButton from "./ApproveButton.svelte";
  import QuestionHeader from "./QuestionHeader.svelte";
  import { questions } from "./questions.svelte";
  import TimeLeft from "./TimeLeft.svelte";

  let { question, onclose }: { question: inbox.Question; onclose: () => void } = $props();
  const { id, kind, server, schema, message, url, maxTokens = 0 } = $derived(question);
  const form = $derived(kind === "form" ? new Form(schema) : undefined);
  const task = new Task();

  const { wants, action, caution } = $derived.by(() => {
    if (kind === "form")
      return {
        wants: "has a question for you",
        action: "Send answer",
        caution: "Your answer goes to this server. Never give it a password or a card number here.",
      };
    if (kind === "address")
      return {
        wants: "wants you to open a page",
        action: "Open page",
        caution: "It opens in your browser. Assent does not see what you do there.",
      };
    return {
      wants: "wants to ask your model something",
      action: "Approve",
      caution: `The model gets only the text above, and nothing from your conversation. Its reply, of at most ${count(maxTokens, "token")}, goes to this server.`,
    };
  });

  const approve = () => task.run(() => questions.answer({ id, answer: "approve", content: form?.json() }));
  const decline = () => task.run(() => questions.answer({ id, answer: "deny" }));
</script>

<Dialog title="Question from {server}" closeLabel="Decide later" {onclose}>
  {#snippet header()}<QuestionHeader {question} sentence="{server} {wants}" />{/snippet}
  {#if message}<TextBlock label="The server’s words" text={message} mono={false} />{/if}
  {#if url}<Address address={url} />{/if}
  {#if form}<SchemaForm {form} />{/if}
  <p class="muted small">{caution}</p>
  <ProblemNotice problem={task.problem} />
  {#snippet footer()}
    <TimeLeft until={question.expires} />
    <Button disabled={task.busy} onclick={decline}>Decline</Button>
    <ApproveButton disabled={task.busy} onapprove={approve}>{action}</ApproveButton>
  {/snippet}
</Dialog>
