<script lang="ts">
  import Inbox from "@lucide/svelte/icons/inbox";
  import type { InboxItem } from "../backend/api";
  import { chats } from "../chat/chats.svelte";
  import { questions } from "../questions/questions.svelte";
  import { askerOf } from "../questions/wording";
  import { app } from "../state/app.svelte";
  import { workspaceName } from "../state/names";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { groupBy } from "../ui/group";
  import Page from "../ui/Page.svelte";
  import Section from "../ui/Section.svelte";
  import FailureRow from "./FailureRow.svelte";
  import InboxRow from "./InboxRow.svelte";

  const origins = $derived(
    groupBy(questions.steps, ([{ workspace, conversation, app, failure }]) =>
      JSON.stringify([workspace, conversation, app, failure?.schedule]),
    ),
  );
  const manyWorkspaces = $derived(app.overview.workspaces.length > 1);

  async function visit({ workspace, workspaceName }: InboxItem, conversation: string) {
    if (workspace === app.overview.workspace.id) await app.refresh();
    else await app.switchWorkspace(workspaceName);
    chats.open(conversation);
  }
</script>

<Page title="Inbox" description="The questions that wait for you, from every conversation and workspace.">
  {#each origins as [origin, steps] (origin)}
    {const first = $derived(steps[0][0])}
    {const conversation = $derived(first.conversation ?? steps[0].at(-1)?.failure?.conversation)}
    <Section
      title={first.failure ? `The schedule “${first.failure.name}”` : askerOf(first)}
      description={manyWorkspaces ? `In the workspace ${workspaceName(first.workspaceName)}` : undefined}
    >
      {#snippet actions()}
        {#if conversation}
          <Button small variant="ghost" onclick={() => visit(first, conversation)}>Open the conversation</Button>
        {/if}
      {/snippet}
      <ul class="list">
        {#each steps as step (step[0].step)}<li>
            {#if step[0].failure}<FailureRow {step} />{:else}<InboxRow {step} />{/if}
          </li>{/each}
      </ul>
    </Section>
  {:else}
    <EmptyState
      icon={Inbox}
      title="Nothing waits for you"
      description={"A call that needs your approval waits here until you answer, even if you " +
        "close Assent. So do the questions of the command line."}
    >
      <Button onclick={() => chats.open()}>Start a conversation</Button>
    </EmptyState>
  {/each}
</Page>
