<!-- @component The other apps on this computer, each with its way to connect or disconnect. -->
<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import Check from "@lucide/svelte/icons/check";
  import type { OtherApp } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import { workspaceName } from "../state/names";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Item from "../ui/Item.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ChangeDialog from "./ChangeDialog.svelte";

  const all = live(() => backend.Apps());
  const found = $derived(all.value?.filter((each) => each.found));
  const absent = $derived(all.value?.flatMap((each) => (each.found ? [] : each.name)) ?? []);
  let changing = $state.raw<{ other: OtherApp; connecting: boolean }>();

  const here = ({ workspace }: OtherApp) => workspace === app.overview.workspace.name;
</script>

{#snippet action(other: OtherApp, verb: string, connecting = true)}
  <Button
    small
    variant={other.connected ? "secondary" : "primary"}
    aria-label="{verb}: {other.name}"
    onclick={() => (changing = { other, connecting })}
  >
    {verb}…
  </Button>
{/snippet}

<ProblemNotice problem={all.problem} />
{#if found?.length}
  <ul class="list" aria-label="Apps">
    {#each found as other (other.id)}
      <li>
        <Item icon={AppWindow} tone={other.problem ? "warn" : other.connected ? "ok" : "neutral"} title={other.name}>
          {#if other.problem}
            <p><Verbatim text="{other.problem.cause} {other.problem.remedy ?? ''}" /></p>
          {:else if !other.connected}
            <p>Not connected</p>
          {:else if !here(other)}
            <p>It uses the workspace <Verbatim text={workspaceName(other.workspace ?? "")} />.</p>
          {/if}
          {#if other.connected && other.servers.length}
            <p>Its own servers, outside Assent: <Verbatim text={other.servers.join(", ")} /></p>
          {/if}
          {#snippet end()}
            {#if other.connected}
              {#if other.problem}
                {@render action(other, "Connect again")}
              {:else}
                <Badge tone="ok" icon={Check}>Connected</Badge>
                {#if !here(other)}
                  {@render action(other, "Use this workspace")}
                {:else if other.servers.length}
                  {@render action(other, "Move servers")}
                {/if}
              {/if}
              {@render action(other, "Disconnect", false)}
            {:else if !other.problem}
              {@render action(other, "Connect")}
            {/if}
          {/snippet}
        </Item>
      </li>
    {/each}
  </ul>
  <Notice title="An app's own tools are outside Assent.">
    <p>
      Assent checks only the calls that go through it. If the app has a shell or edits files itself, Assent neither sees
      nor undoes that.
    </p>
  </Notice>
  {#if absent.length}<p class="muted small">Not found on this computer: {absent.join(", ")}.</p>{/if}
{:else if found}
  <EmptyState
    icon={AppWindow}
    title="No app was found"
    description="Assent looked for {absent.join(', ')}. Install one, start it once, and look again."
  >
    <Button onclick={() => app.refresh()}>Look again</Button>
  </EmptyState>
{/if}

{#if changing}<ChangeDialog {...changing} onclose={() => (changing = undefined)} />{/if}
