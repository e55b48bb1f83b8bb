<script lang="ts">
  import ChartColumn from "@lucide/svelte/icons/chart-column";
  import Lightbulb from "@lucide/svelte/icons/lightbulb";
  import { backend } from "../backend/backend";
  import { midnight } from "../history/days";
  import { live } from "../state/live.svelte";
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
  /** The server and the tool that the charts count, as JSON, since an option's value is text. */
  const key = (server = "", tool = "") => JSON.stringify([server, tool]);
  let only = $state(key());
  const insights = live(() =>
    backend.Insights(midnight(length - 1).toISOString(), ...(JSON.parse(only) as [string, string])),
  );
  const named = $derived(insights.value?.tools.filter(({ server, tool }) => server && tool) ?? []);
  const servers = $derived([...new Set(named.map(({ server }) => server))]);
  const subjects = $derived([
    { value: key(), label: "All tools" },
    ...servers.flatMap((server) => [
      { value: key(server), label: server },
      ...named
        .filter((row) => row.server === server)
        .map(({ tool }) => ({ value: key(server, tool), label: `${server} · ${tool}` })),
    ]),
  ]);

  async function accept(id: string) {
    await backend.AcceptHint(id);
    toast("Made the rule. You can revoke it in Rules.");
  }
</script>

<Page title="Insights" description="How your tools are doing. These figures never leave this computer.">
  {#snippet actions()}
    <Select label="Period" hideLabel options={periods} bind:value={length} onchange={() => (only = key())} />
  {/snippet}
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
      <Select label="Chart the calls of" options={subjects} bind:value={only} />
      <Charts stats={days} {length} narrowed={only !== key()} />
    {:else}
      <EmptyState
        icon={ChartColumn}
        title="Nothing to show yet"
        description={"Once Assent has used some tools, you will see how often it asked you, what " +
          "failed, what was slow, and what tools cost in tokens."}
      />
    {/if}
    {#if tools.length}<Section title="By server and tool"><ToolTable {tools} /></Section>{/if}
  {/if}
</Page>
