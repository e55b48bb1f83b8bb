<!-- @component The dialogs that can open over any screen. Loaded just after the first paint, so that a question never waits for its code. -->
<script lang="ts">
  import QuestionDialog from "../questions/QuestionDialog.svelte";
  import { questions } from "../questions/questions.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { app } from "./app.svelte";
  import LinkDialog from "./LinkDialog.svelte";
</script>

{#if app.runningByHand}
  {#await import("../tools/ToolRunner.svelte") then { default: ToolRunner }}
    <ToolRunner onclose={() => (app.runningByHand = false)} />
  {/await}
{/if}

{#if app.addingModel}
  {#await import("../models/ModelDialog.svelte") then { default: ModelDialog }}
    <ModelDialog onclose={() => (app.addingModel = false)} />
  {/await}
{/if}

{#if questions.current && !questions.aside}
  {#key questions.current.step}<QuestionDialog question={questions.current} />{/key}
{/if}

{#if app.call}
  <Dialog
    title="Source"
    description="What a tool returned. These are its words, not Assent’s."
    onclose={() => (app.call = undefined)}
  >
    {#await import("../calls/CallResult.svelte") then { default: CallResult }}<CallResult id={app.call} />{/await}
  </Dialog>
{/if}

{#if app.link}<LinkDialog address={app.link} onclose={() => (app.link = undefined)} />{/if}
