<!-- @component Signs in with ChatGPT, and picks the account whose plan pays for a model. -->
<script lang="ts">
  import { onDestroy, onMount } from "svelte";
  import type { chatgpt } from "../backend/api";
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Select from "../ui/Select.svelte";
  import { Task } from "../ui/task.svelte";
  import { manageUsage } from "./chatgpt";
  import type { ModelDraft } from "./draft.svelte";

  /** With `start`, the user has already chosen Continue with ChatGPT. */
  let { draft, start }: { draft: ModelDraft; start: boolean } = $props();
  const task = new Task();
  let accounts = $state.raw<chatgpt.Account[]>([]);
  let waiting = $state(false);
  let welcome = $state(false);
  const account = $derived(accounts.find(({ id }) => id === draft.form.account));

  async function pick(id?: string) {
    draft.form.account = id;
    draft.listed = [];
    if (!account?.plan) return;
    await draft.list();
    if (!draft.form.id) draft.choose(draft.listed[0]?.id ?? "");
  }

  async function signIn(id: string) {
    waiting = true;
    try {
      const done = await backend.SignInToChatGPT(id);
      accounts = await backend.ChatGPTAccounts();
      welcome = !!done.first;
      await pick(done.account.id);
    } catch (error) {
      if (waiting) throw error; // Otherwise the user stopped it.
    } finally {
      waiting = false;
    }
  }

  function stop() {
    if (waiting) void backend.StopChatGPTSignIn();
    waiting = false;
  }

  onMount(() =>
    task.run(async () => {
      accounts = await backend.ChatGPTAccounts();
      await pick((account ?? accounts.find(({ plan }) => plan) ?? accounts[0])?.id);
      if (start && !account?.plan) await signIn(account?.id ?? "");
    }),
  );
  onDestroy(stop);

  const words = $derived.by(() => {
    if (waiting) return "Finish signing in in your browser.";
    if (account?.signedIn) return "Assent was not allowed to use this account’s plan. Allow it, or use an API key.";
    if (account) return "You are signed out of this account.";
    return "Requests then count toward your Plus or Pro plan, and need no key. Assent never sees your password or your chats.";
  });
</script>

{#if account}
  <div class="row pair">
    <div class="grow">
      <Select
        label="ChatGPT account"
        options={accounts.map(({ id, label }) => ({ value: id, label }))}
        disabled={waiting}
        bind:value={() => account.id, (id) => task.run(() => pick(id))}
      />
    </div>
    <Button disabled={waiting} onclick={() => task.run(() => signIn(""))}>Use a different account</Button>
  </div>
{/if}
{#if waiting || !account?.plan}
  <Notice tone="accent" title="Use your ChatGPT plan">
    <p>{words}</p>
    {#snippet actions()}
      {#if waiting}
        <Button small onclick={stop}>Stop waiting</Button>
      {:else}
        <Button small variant="primary" busy={task.busy} onclick={() => task.run(() => signIn(account?.id ?? ""))}>
          Continue with ChatGPT
        </Button>
      {/if}
    {/snippet}
  </Notice>
{:else if welcome}
  <Notice tone="ok" title="You’re using your ChatGPT plan">
    <p>Requests to its models count toward your plan. You can see and limit that in ChatGPT’s settings.</p>
    {#snippet actions()}
      <Button small onclick={() => (welcome = false)}>Got it</Button>
      <Button small variant="ghost" onclick={manageUsage}>Manage usage</Button>
    {/snippet}
  </Notice>
{/if}
<ProblemNotice problem={task.problem} />

<style>
  .pair {
    align-items: flex-end;
  }
</style>
