<!-- @component First run. Its third step is the chat itself. -->
<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import Check from "@lucide/svelte/icons/check";
  import { ModelDraft } from "../models/draft.svelte";
  import ModelFields from "../models/ModelFields.svelte";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import AppStep from "./AppStep.svelte";
  import FolderStep from "./FolderStep.svelte";

  const steps = ["Pick a folder", "Choose a model", "Ask something"];
  const draft = new ModelDraft();
  const task = new Task();
  let step = $state(0);
  let withApp = $state(false);

  const finish = () => app.saveSettings({ welcomed: true });

  function finishWithApp() {
    app.go("apps");
    void finish();
  }

  function save(event: Event) {
    event.preventDefault();
    void task.run(() => draft.save().then(finish));
  }
</script>

<main>
  <aside class="stack">
    <img src="/icon.svg" alt="" width="52" height="52" />
    <div class="stack tight">
      <h1>Welcome to Assent</h1>
      <p class="muted">An assistant that works with your files and tools, and does only what you agree to.</p>
    </div>
    <ol class="plain stack" aria-label="Steps">
      {#each steps as label, index (label)}
        {const done = $derived(index < step && app.overview.roots.length > 0)}
        <li class={["row", { done }]} aria-current={index === step ? "step" : undefined}>
          <span>
            {#if done}<Check size={13} strokeWidth={2.5} />{:else}{index + 1}{/if}
          </span>{label}
        </li>
      {/each}
    </ol>
  </aside>
  <div class="step">
    {#if step === 0}
      <div class="stack">
        <h2>Pick a folder to work in</h2>
        <FolderStep onnext={() => (step = 1)} />
      </div>
    {:else if withApp}
      <div><AppStep onback={() => (withApp = false)} ondone={finishWithApp} /></div>
    {:else}
      <form class="stack" onsubmit={save}>
        <div class="stack tight">
          <div class="row wrap">
            <h2 class="grow" tabindex="-1" {@attach (heading) => heading.focus()}>Choose a model</h2>
            <Button small icon={AppWindow} onclick={() => (withApp = true)}>Use Claude, Codex or Cursor</Button>
          </div>
          <p class="muted">
            It sees your messages and what tools read for it. A local model keeps all that on this computer.
          </p>
        </div>
        <ModelFields {draft} />
        <ProblemNotice problem={task.problem} />
        <div class="row wrap">
          <div class="grow"><Button onclick={() => (step = 0)}>Back</Button></div>
          <Button variant="ghost" onclick={finish}>Skip for now</Button>
          <Button type="submit" variant="primary" busy={task.busy}>Save model</Button>
        </div>
      </form>
    {/if}
  </div>
</main>

<style>
  main {
    display: grid;
    grid-template: 100% / clamp(170px, 32vw, 380px) minmax(0, 1fr);
    height: 100%;
  }
  aside {
    justify-content: safe center;
    gap: 18px;
    padding: 3.5vw;
    overflow: auto;
    border-right: 1px solid var(--line);
    background: var(--sidebar);
  }
  aside p {
    text-wrap: balance;
  }
  img {
    margin-left: -3px;
  }
  h1,
  h2 {
    font-size: var(--text-xl);
    letter-spacing: -0.015em;
  }
  ol {
    margin-top: 14px;
  }
  li {
    gap: 10px;
    color: var(--muted);
  }
  li span {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 24px;
    border-radius: 50%;
    background: var(--selected);
    font-size: var(--text-xs);
    font-weight: 600;
  }
  li[aria-current] {
    color: var(--text);
    font-weight: 500;
  }
  li[aria-current] span {
    background: var(--accent-fill);
    color: var(--on-accent);
  }
  .done span {
    background: var(--ok-soft);
    color: var(--ok);
  }
  .step {
    display: flex;
    padding: 24px 4vw;
    overflow: auto;
  }
  .step > * {
    width: 500px;
    margin: auto;
  }
  @media (width < 700px) {
    main {
      grid-template: auto minmax(0, 1fr) / 100%;
    }
    aside {
      flex-direction: row;
      align-items: center;
      justify-content: start;
      gap: 10px;
      padding: 8px 4vw;
      border: 0;
    }
    img {
      width: 28px;
      height: 28px;
    }
    aside p,
    ol {
      display: none;
    }
  }
</style>
