<!-- @component Why a server does not work, what it printed last, and each way to put it right. -->
<script lang="ts">
  import LogIn from "@lucide/svelte/icons/log-in";
  import type { ServerRow, store } from "../backend/api";
  import { backend } from "../backend/backend";
  import type { Problem } from "../backend/problem";
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import type { Change } from "./review/review.svelte";
  import ServerLog from "./ServerLog.svelte";

  interface Props {
    server: ServerRow;
    problem: Problem;
    /** What it could reach when it failed. */
    reach?: store.Reach;
    busy?: boolean;
    withLog?: boolean;
    onretry: () => unknown;
    /** Takes a wider reach to review. Nothing is granted here. */
    onchange: (change: Change) => void;
    onedit: () => void;
  }

  let { server, problem, reach, busy, withLog = true, onretry, onchange, onedit }: Props = $props();
  const signing = new Task();
  const confined = $derived(!!server.entry.command && !reach?.noSandbox);

  async function signIn() {
    await backend.SignIn(server.name);
    await onretry();
  }

  async function allowFolder() {
    const path = await backend.PickFolder();
    if (path) onchange({ extra: [...(reach?.extra ?? []).filter((folder) => folder.path !== path), { path }] });
  }
</script>

{#if server.needsSignIn}
  <Notice tone="accent" icon={LogIn} title={problem.cause}>
    <p>
      {server.entry.oauth?.clientCredentials
        ? "This sends the client’s credentials to the sign-in service that the server names."
        : signing.busy
          ? "Finish signing in in your browser."
          : "This opens your browser. Assent never sees your password."}
    </p>
    {#snippet actions()}
      <Button small variant="primary" busy={signing.busy} onclick={() => signing.run(signIn)}>Sign in</Button>
      {#if signing.busy}
        <Button small onclick={() => backend.StopSignIn(server.name)}>Stop waiting</Button>
      {:else}
        <Button small onclick={onedit}>Edit…</Button>
      {/if}
    {/snippet}
  </Notice>
  <ProblemNotice problem={signing.problem} />
{:else}
  <ProblemNotice {problem}>
    {#snippet actions()}
      <Button small {busy} onclick={onretry}>Try again</Button>
      <Button small onclick={onedit}>Edit…</Button>
      {#if confined}
        <Button small onclick={allowFolder}>Allow a folder…</Button>
        <Button small onclick={() => onchange({ noSandbox: true })}>Run unconfined…</Button>
      {/if}
    {/snippet}
  </ProblemNotice>
  {#if withLog}<ServerLog name={server.name} brief />{/if}
{/if}
