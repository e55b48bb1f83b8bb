<!--
  @component The dialogs that can open over any screen.
  Loaded just after the first paint, so that a question never waits for its code.
-->
<script lang="ts">
  import QuestionDialog from "./QuestionDialog.svelte";
  import { questions } from "../questions/questions.svelte";
  import { app } from "../state/app.svelte";
  import LinkDialog from "./LinkDialog.svelte";

  // The next thing that anyone does is to open a conversation or to start one.
  void import("../chat/Messages.svelte");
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

{#each questions.shown ? [questions.shown] : [] as step (step[0].step)}<QuestionDialog {step} />{/each}

{#if app.source}
  {#await import("../calls/SourceDialog.svelte") then { default: SourceDialog }}
    <SourceDialog {...app.source} onclose={() => (app.source = undefined)} />
  {/await}
{/if}

{#if app.link}<LinkDialog address={app.link} onclose={() => (app.link = undefined)} />{/if}
