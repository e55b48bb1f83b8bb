<script lang="ts">
  import Wrench from "@lucide/svelte/icons/wrench";
  import type { Offered, Server } from "../backend/api";
  import { backend } from "../backend/backend";
  import { live } from "../shell/live.svelte";
  import Picker from "../tools/Picker.svelte";
  import ToolForm from "../tools/ToolForm.svelte";
  import Button from "../ui/Button.svelte";
  import ClassBadge from "../ui/ClassBadge.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";

  let { server, onreview }: { server: Server; onreview: () => void } = $props();
  const offered = live(backend.Offered);
  const tools = $derived(offered.value?.filter(({ serverId, kind }) => serverId === server.id && kind === "tool"));
  const choosable = $derived(server.reviewed && !server.builtIn && server.state !== "off");
  let running = $state.raw<Offered>();
  const close = () => (running = undefined);

  const absence = $derived.by(() => {
    if (server.state === "off") return "Switch this server on to use its tools.";
    return server.reviewed
      ? "It offers none, or all are switched off."
      : "Its tools appear here once you have reviewed it.";
  });
</script>

{#snippet choose()}
  {#if choosable}<Button small onclick={onreview}>Choose tools…</Button>{/if}
{/snippet}

<ProblemNotice problem={offered.problem} />
{#if tools?.length}
  <div class="row">
    <p class="grow muted small">
      Pick a tool to run it by hand. The same rules and approvals hold as when a model asks.
    </p>
    {@render choose()}
  </div>
  <Picker noun="tools" items={tools} onpick={(tool) => (running = tool)}>
    {#snippet marks(tool)}<ClassBadge value={tool.class} />{/snippet}
  </Picker>
{:else if tools}
  <EmptyState icon={Wrench} title="No tools in use" description={absence}>{@render choose()}</EmptyState>
{/if}
{#if running}<ToolForm tool={running} onback={close} onclose={close} />{/if}
