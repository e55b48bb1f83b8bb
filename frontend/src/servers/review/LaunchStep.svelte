<script lang="ts">
  import type { Launch } from "../../backend/api";
  import Button from "../../ui/Button.svelte";
  import Disclosure from "../../ui/Disclosure.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import Section from "../../ui/Section.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import LaunchCommand from "../LaunchCommand.svelte";
  import ReachSummary from "../ReachSummary.svelte";
  import ReachChoices from "./ReachChoices.svelte";
  import type { Change } from "./review.svelte";

  interface Props {
    name: string;
    launch: Launch;
    choosing: boolean;
    onchange: (change: Change) => void;
    onedit: () => void;
    onrecheck: () => void;
  }

  let { name, launch, choosing = $bindable(), onchange, onedit, onrecheck }: Props = $props();
</script>

<ProblemNotice problem={launch.problem}>
  {#snippet actions()}<Button small onclick={onrecheck}>Check again</Button>{/snippet}
</ProblemNotice>
<Section
  title={launch.local ? "This runs a program on your computer" : "This connects to a service"}
  description={launch.local
    ? "Go on only if you trust whoever made it."
    : "What you and the model pass to its tools goes to this address."}
>
  {#snippet actions()}<Button small onclick={onedit}>Edit…</Button>{/snippet}
  <LaunchCommand {launch} />
  {#if launch.floating}
    <p class="muted small">
      It fetches the newest <Verbatim text={launch.floating} />
      {launch.fetches}. You can fix the version in the next step.
    </p>
  {/if}
</Section>
<Section title="What it can reach">
  <ReachSummary {launch} />
  <Disclosure label="Change what it can reach" bind:open={choosing}>
    <ReachChoices {name} {launch} {onchange} />
  </Disclosure>
</Section>
