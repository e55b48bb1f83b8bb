<script lang="ts">
  import { questions } from "../questions/questions.svelte";
  import { painted } from "../ui/painted";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { showTheme } from "../ui/theme";
  import Toasts from "../ui/Toasts.svelte";
  import { app } from "../state/app.svelte";
  import Workspace from "./Workspace.svelte";

  const overview = $derived(app.ready ? app.overview : undefined);
  const workspace = $derived(overview?.workspace.id);
  const theme = $derived(overview && (overview.settings.theme ?? ""));
  // Another app's question may be what has started the window, and first run must not hide it.
  const firstRun = $derived(
    overview && !overview.settings.welcomed && !overview.models.length && !questions.open.some((each) => each.app),
  );

  $effect(() => (theme === undefined ? undefined : showTheme(theme)));
</script>

{#if firstRun}
  {#await import("../welcome/Welcome.svelte") then { default: Welcome }}<Welcome />{/await}
{:else if workspace}
  <!-- Nothing on a screen crosses to another workspace. -->
  {#key workspace}<Workspace />{/key}
  {#await painted().then(() => import("./Overlays.svelte")) then { default: Overlays }}<Overlays />{/await}
{:else if app.problem}
  <main class="stack">
    <h1>Assent could not open your profile</h1>
    <ProblemNotice problem={app.problem} />
  </main>
{/if}
<Toasts />

<style>
  main {
    max-width: 560px;
    margin: auto;
    padding: 25vh 24px 0;
  }
  h1 {
    font-size: var(--text-xl);
  }
</style>
