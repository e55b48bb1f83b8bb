<script lang="ts">
  import ChartColumn from "@lucide/svelte/icons/chart-column";
  import Lightbulb from "@lucide/svelte/icons/lightbulb";
  import { backend } from "../backend/backend";
  import { midnight } from "../history/days";
  import { live } from "../shell/live.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import Select from "../ui/Select.svelte";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Charts from "./Charts.svelte";
  import ToolTable from "./ToolTable.svelte";

  const periods = [7, 30, 90].map((value) => ({ value, label: `Last ${value} days` }));
  let length = $state(7);
  const insights = live(() => backend.Insights(midnight(length - 1).toISOString()));

  async function accept(id: string) {
    await backend.AcceptHint(id);
    toast("Made the rule. You can revoke it in Rules.");
  }
</script>

<Page title="Insights" description="How your tools are doing. These figures never leave this computer.">
  {#snippet actions()}<Select label="Period" hideLabel options={periods} bind:value={length} />{/snippet}
  <ProblemNotice problem={insights.problem} />
  {#if insights.value}
    {const { days, tools, hints } = $derived(insights.value)}
    {#if hints.length}
      <Section title="Be asked less often" description="You have approved these again and again.">
        <ul class="list">
          {#each hints as { id, label, server, tool, approved } (id)}
            <li>
              <Item icon={Lightbulb} tone="accent" title={label}>
                <Verbatim text="{server} · {tool} · Approved {count(approved, 'time')}" />
                {#snippet end()}
                  <Button small aria-label="Make this rule: {label}" onclick={() => accept(id)}>Make this rule</Button>
                {/snippet}
              </Item>
            </li>
          {/each}
        </ul>
      </Section>
    {/if}
    {#if days.length}
      <Charts stats={days} {length} />
    {:else}
      <EmptyState
        icon={ChartColumn}
        title="Nothing to show yet"
        description="Once Assent has used some tools, you will see how often it asked you, what failed, what was slow, and what tools cost in tokens."
      />
    {/if}
    {#if tools.length}<Section title="By server and tool"><ToolTable {tools} /></Section>{/if}
  {/if}
</Page>
