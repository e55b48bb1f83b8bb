<script lang="ts">
  import type { ServerRow } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Facts from "../ui/Facts.svelte";
  import { seconds } from "../ui/format";
  import Loaded from "../ui/Loaded.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import { toast } from "../ui/toast.svelte";
  import LaunchCommand from "./LaunchCommand.svelte";
  import ReachSummary from "./ReachSummary.svelte";
  import ServerSites from "./ServerSites.svelte";
  import { timeLimits } from "./timeLimits";

  let { server, onedit, onreach }: { server: ServerRow; onedit: () => void; onreach: () => void } = $props();
  const { name, entry, builtIn } = $derived(server);
  const launch = live(async () => (builtIn ? undefined : backend.ReviewLaunch(name, entry.reach ?? {})));
  const limits = $derived(
    Object.fromEntries(timeLimits.map(({ key, label, usual }) => [label, seconds(entry[key] || usual)])),
  );

  async function copy(key: string) {
    await backend.CopyText(key);
    toast("Copied the key.");
  }
</script>

<div class="stack sections">
  <ProblemNotice problem={launch.problem} />
  <Section title="What it can reach">
    {#snippet actions()}
      <Button small aria-label="Change what it can reach" onclick={builtIn ? () => app.go("folders") : onreach}>
        Change…
      </Button>
    {/snippet}
    {#if launch.value}
      <ReachSummary launch={launch.value} />
    {:else if builtIn}
      <p class="card">The folders that you picked, and nothing else. It never uses the network.</p>
    {/if}
  </Section>
  {#if launch.value?.heldToSites && server.reviewed}<ServerSites {name} />{/if}
  {#if launch.value}
    <Section title={launch.value.local ? "Command" : "Address"}>
      {#snippet actions()}<Button small onclick={onedit}>Edit…</Button>{/snippet}
      <LaunchCommand launch={launch.value} />
    </Section>
    <Section title="Time limits"><div class="card"><Facts facts={limits} /></div></Section>
  {/if}
  <Disclosure label="Receipt key, for the server’s developer">
    <p class="muted small">
      Risky calls that you approve carry a signed receipt. With this public key, the server can check it.
    </p>
    <Loaded from={backend.ReceiptKey(name)}>
      {#snippet children(key)}
        <TextBlock label="Receipt key" text={key} />
        <div><Button small onclick={() => copy(key)}>Copy the key</Button></div>
      {/snippet}
    </Loaded>
  </Disclosure>
</div>

<style>
  .sections {
    gap: 22px;
    padding-top: 4px;
  }
</style>
