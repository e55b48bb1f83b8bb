<script lang="ts">
  import Wrench from "@lucide/svelte/icons/wrench";
  import type { ReviewedItem, ServerRow } from "../backend/api";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import ToolForm from "../tools/ToolForm.svelte";
  import Button from "../ui/Button.svelte";
  import { classes } from "../ui/classes";
  import EmptyState from "../ui/EmptyState.svelte";
  import Item from "../ui/Item.svelte";
  import Paged from "../ui/Paged.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import FirstLine from "./FirstLine.svelte";

  let { server, onreview }: { server: ServerRow; onreview: () => void } = $props();
  const offered = live(backend.ReviewedItems);
  const tools = $derived(offered.value?.filter(({ serverId, kind }) => serverId === server.id && kind === "tool"));
  const choosable = $derived(server.reviewed && !server.builtIn && server.state !== "off");
  let query = $state("");
  const wanted = $derived(query.trim().toLowerCase());
  const found = $derived(
    tools?.filter(({ name, description = "" }) => `${name} ${description}`.toLowerCase().includes(wanted)) ?? [],
  );
  let running = $state.raw<ReviewedItem>();
  const close = () => (running = undefined);

  const absence = $derived.by(() => {
    if (server.state === "off") return "Switch this server on to use its tools.";
    return server.reviewed
      ? "It offers none, or all are switched off."
      : "Its tools appear here once you have reviewed it.";
  });
</script>

{#snippet choose()}
  {#if choosable}<Button onclick={onreview}>Choose tools…</Button>{/if}
{/snippet}

<ProblemNotice problem={offered.problem} />
{#if tools?.length}
  <div class="row">
    <div class="grow"><SearchField label="Search tools" bind:value={query} /></div>
    {@render choose()}
  </div>
  {#if found.length}
    <Paged label="Tools" items={found} key={({ name }) => name}>
      {#snippet children(tool)}
        {const { icon, tone, word } = $derived(classes[tool.class])}
        <Item {icon} {tone} title={tool.name} onopen={() => (running = tool)}>
          <FirstLine text={tool.description ?? ""} />
          {#snippet end()}<span class="muted small">{word}</span>{/snippet}
        </Item>
      {/snippet}
    </Paged>
    <p class="muted small">Pick a tool to run it by hand. The same rules and approvals hold as when a model asks.</p>
  {:else}
    <p class="muted" role="status">No tools match.</p>
  {/if}
{:else if tools}
  <EmptyState icon={Wrench} title="No tools in use" description={absence}>{@render choose()}</EmptyState>
{/if}
{#if running}<ToolForm tool={running} onback={close} onclose={close} />{/if}
