<!-- @component Lists the ChatGPT accounts, if there are any, and signs in to and out of each. -->
<script lang="ts">
  import User from "@lucide/svelte/icons/user";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import Item from "../ui/Item.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import { Task } from "../ui/task.svelte";
  import { manageUsage } from "./chatgpt";

  const accounts = live(() => backend.ChatGPTAccounts());
  const task = new Task();
  let said = $state("");

  async function signIn(id: string) {
    said = "Finish signing in in your browser.";
    await backend.SignInToChatGPT(id).finally(() => (said = ""));
  }

  async function signOut(id: string) {
    said = await backend.SignOutOfChatGPT(id);
  }
</script>

{#if accounts.value?.length}
  <Section title="ChatGPT accounts" description="A model that uses one counts toward that account’s plan.">
    {#snippet actions()}<Button small onclick={manageUsage}>Manage usage</Button>{/snippet}
    <ul class="list">
      {#each accounts.value as { id, label, signedIn, plan } (id)}
        <li>
          <Item icon={User} title={label}>
            {plan ? "Signed in" : signedIn ? "Signed in, but its plan was not allowed" : "Signed out"}
            {#snippet end()}
              {#if !plan}<Button small onclick={() => task.run(() => signIn(id))}>Continue with ChatGPT</Button>{/if}
              {#if signedIn}
                <Button small busy={task.busy} onclick={() => task.run(() => signOut(id))}>Sign out</Button>
              {/if}
            {/snippet}
          </Item>
        </li>
      {/each}
    </ul>
    {#if said}<Notice title={said} />{/if}
    <ProblemNotice problem={task.problem} />
  </Section>
{/if}
