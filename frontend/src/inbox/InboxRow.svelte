<!-- @component The questions that share a dialog, as one row that opens it. -->
<script lang="ts">
  import Hand from "@lucide/svelte/icons/hand";
  import Layers from "@lucide/svelte/icons/layers";
  import ListChecks from "@lucide/svelte/icons/list-checks";
  import MessageCircleQuestionMark from "@lucide/svelte/icons/message-circle-question-mark";
  import Pause from "@lucide/svelte/icons/pause";
  import Terminal from "@lucide/svelte/icons/terminal";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import { questions, type Step } from "../questions/questions.svelte";
  import { riskOf, sentenceOf, sourcesOf, warningsOf } from "../questions/wording";
  import Badge from "../ui/Badge.svelte";
  import { count, dateTime } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { step }: { step: Step } = $props();
  const [first] = $derived(step);
  const isReview = $derived(!!first.approval?.changes);
  const risk = $derived(step.length === 1 && !isReview && first.approval ? riskOf(first.approval) : undefined);
  const warnings = $derived(new Set(step.flatMap(warningsOf)).size);

  const states = {
    here: { word: "Waiting", icon: Hand, tone: "accent" },
    elsewhere: { word: "Waiting on the command line", icon: Terminal, tone: "accent" },
    paused: { word: "Paused", icon: Pause, tone: "neutral" },
  } as const;
  const { word, icon, tone } = $derived(states[first.state]);
</script>

<Item
  icon={risk?.icon ?? (isReview ? Layers : first.approval ? ListChecks : MessageCircleQuestionMark)}
  tone={risk?.tone ?? "accent"}
  title={sentenceOf(step)}
  onopen={() => questions.show(first)}
>
  <Verbatim text="{isReview ? 'Changes to review' : sourcesOf(step)} · {dateTime(first.asked)}" />
  {#snippet end()}
    {#if warnings}<Badge tone="warn" icon={TriangleAlert}>{count(warnings, "warning")}</Badge>{/if}
    {#if first.app && first.state === "elsewhere"}
      <Badge {tone} icon={Hand}>Waiting</Badge>
    {:else}
      <Badge {tone} {icon}>{word}</Badge>
    {/if}
  {/snippet}
</Item>
