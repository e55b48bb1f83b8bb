<script lang="ts">
  import MessageCircleQuestionMark from "@lucide/svelte/icons/message-circle-question-mark";
  import { app } from "../state/app.svelte";
  import { workspaceName } from "../state/names";
  import Badge from "../ui/Badge.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import type { Step } from "./questions.svelte";
  import { askerOf, riskOf, sentenceOf, sourcesOf } from "./wording";

  let { step }: { step: Step } = $props();
  const [first] = $derived(step);
  const asker = $derived(
    first.app ? `asked by ${first.app}` : first.conversation ? `in “${askerOf(first)}”` : askerOf(first),
  );
  const away = $derived(
    first.workspace === app.overview.workspace.id ? "" : `${workspaceName(first.workspaceName)} workspace · `,
  );
</script>

<div class="stack tight">
  {#if step.length === 1}
    <div class="row top">
      {#if first.approval}
        {const { tone, icon, meaning } = $derived(riskOf(first.approval))}
        <Badge {tone} {icon}>{meaning}</Badge>
      {:else}
        <Badge tone="warn" icon={MessageCircleQuestionMark}>A server asks this, not Assent</Badge>
      {/if}
    </div>
  {/if}
  <h2 aria-live="polite"><Verbatim text={sentenceOf(step)} /></h2>
  <p class="row muted small">
    <span class="source"><Verbatim text={sourcesOf(step)} /></span>
    <span class="grow truncate">· {away}{asker}</span>
  </p>
</div>

<style>
  .top {
    min-height: 28px;
  }
  h2 {
    max-height: 5.2em;
    overflow: auto;
    font-size: 17px;
    letter-spacing: -0.01em;
  }
  h2:first-child {
    margin-top: 3px;
  }
  p {
    align-items: baseline;
    gap: 4px;
  }
  .source {
    max-width: 65%;
    max-height: 3em;
    overflow: hidden;
  }
</style>
