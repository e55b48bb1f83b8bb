<script lang="ts">
  import type { result, ReviewedItem } from "../backend/api";
  import { backend, onEvent } from "../backend/backend";
  import CallCard from "../calls/CallCard.svelte";
  import { questions } from "../questions/questions.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Tabs from "../ui/Tabs.svelte";
  import { Task } from "../ui/task.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { Form } from "../forms/form.svelte";
  import SchemaForm from "../forms/SchemaForm.svelte";

  let { tool, onback, onclose }: { tool: ReviewedItem; onback: () => void; onclose: () => void } = $props();
  const form = $derived(new Form(tool.schema));
  const task = new Task();
  const tabs = [
    { value: "form", label: "Form" },
    { value: "json", label: "JSON" },
  ];
  let tab = $state("form");
  let json = $state("{}");
  let call = $state.raw<result.Card>();
  // This dialog covers the inbox, so a question that was put off has to be within reach from here.
  const asked = $derived(
    task.busy &&
      questions.open.find(
        (q) => !q.conversation && q.id !== call?.id && q.server === tool.server && q.state === "here",
      ),
  );

  $effect(() => onEvent("call", (event) => task.busy && event.call?.tool === tool.name && (call = event.call)));

  /** Both tabs show the same arguments, so that Run sends what was last typed in either. */
  function show(next: string) {
    if (next === tab) return;
    task.problem = undefined;
    if (next === "json") json = form.draft();
    if (next === "json" || form.take(json)) tab = next;
    else
      task.problem = { cause: "The form cannot show this JSON.", remedy: "Correct it, empty it, or run it from here." };
  }

  async function run() {
    call = undefined;
    call = await task.run(() => backend.CallTool(tool.server, tool.name, tab === "json" ? json : form.json()));
  }

  function reveal(element: HTMLElement) {
    const growth = new ResizeObserver(() => element.scrollIntoView({ block: "nearest" }));
    growth.observe(element);
    return () => growth.disconnect();
  }
</script>

<Dialog title={tool.name} description="From {tool.server}" onsubmit={run} {onclose}>
  {#if tool.description}<p class="small"><Verbatim text={tool.description} /></p>{/if}
  <Tabs label="Arguments" {tabs} bind:value={() => tab, show}>
    {#if tab === "json"}
      <TextArea label="Arguments as JSON" hideLabel mono rows={6} bind:value={json} />
    {:else if form.fields.length}
      <SchemaForm {form} roles={tool.roles} />
    {:else}
      <p class="muted">This tool asks for nothing.</p>
    {/if}
  </Tabs>
  {#if call || task.problem}
    <div {@attach reveal}>
      <ProblemNotice problem={task.problem} />
      {#if call}<CallCard {call} open />{/if}
    </div>
  {/if}
  {#snippet footer()}
    <Button onclick={onback}>All tools</Button>
    {#if asked}<Button onclick={() => questions.show(asked)}>Answer its question</Button>{/if}
    {#if task.busy}<Button onclick={() => backend.StopByHand()}>Stop</Button>{/if}
    <Button type="submit" variant="primary" busy={task.busy}>Run</Button>
  {/snippet}
</Dialog>
