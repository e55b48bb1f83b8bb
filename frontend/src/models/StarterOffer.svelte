<!-- @component Offers to download a first model into Ollama, and shows how far that has come. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import type { model } from "../backend/api";
  import { backend, onEvent } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import type { ModelDraft } from "./draft.svelte";

  let { draft, starter }: { draft: ModelDraft; starter: model.Starter } = $props();
  const task = new Task();
  let download = $state.raw<model.Download>();
  $effect(() => onEvent("download", (event) => (download = event.download)));

  let cancelled = false;

  async function pull() {
    cancelled = false;
    try {
      await draft.pull(starter);
    } catch (error) {
      if (!cancelled) throw error;
    }
  }

  function cancel() {
    cancelled = true;
    void backend.StopPull();
  }

  // Out of sight, a download could no longer be stopped.
  onDestroy(() => task.busy && cancel());

  const gigabytes = (bytes: number) => (bytes / 1e9).toFixed(1);
</script>

<Notice tone="accent" title="Ollama is running, but has no model to chat with.">
  {#if task.busy && download}
    <p>Downloading {starter.id}: {gigabytes(download.done)} of {gigabytes(download.total)} GB.</p>
    <progress aria-label="Download" value={download.done} max={download.total}></progress>
  {:else}
    <p>Ollama can download {starter.id}, a small model that can use tools. It is about {starter.size}.</p>
  {/if}
  {#snippet actions()}
    <Button small busy={task.busy} onclick={() => task.run(pull)}>Download</Button>
    {#if task.busy}<Button small onclick={cancel}>Cancel download</Button>{/if}
  {/snippet}
</Notice>
{#if task.problem}<ProblemNotice problem={task.problem} />{/if}

<style>
  progress {
    width: 100%;
    accent-color: var(--accent);
  }
</style>
