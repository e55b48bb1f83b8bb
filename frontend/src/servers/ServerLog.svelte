<script lang="ts">
  import RotateCw from "@lucide/svelte/icons/rotate-cw";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import CopyButton from "../ui/CopyButton.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Well from "../ui/Well.svelte";

  /** A brief log has only the last lines, and takes no room when there are none. */
  let { name, brief }: { name: string; brief?: boolean } = $props();
  const log = live(() => backend.ServerLog(name));
  const whole = $derived(log.value?.trimEnd() ?? "");
  const text = $derived(brief ? whole.split("\n").slice(-6).join("\n") : whole);

  function showEnd(box: HTMLElement) {
    if (text) box.querySelector(".well")?.scrollTo(0, Number.MAX_SAFE_INTEGER);
  }
</script>

<ProblemNotice problem={log.problem} />
{#if text || !brief}
  <div class="stack tight" {@attach showEnd}>
    <div class="row">
      <p class="grow muted small">
        {text ? "The server’s log. Secrets are hidden." : "The server has written nothing so far."}
      </p>
      {#if text}<CopyButton text={whole} label="Copy the log" />{/if}
      <IconButton label="Refresh the log" icon={RotateCw} onclick={() => log.take(backend.ServerLog(name))} />
    </div>
    {#if text}<Well label={brief ? "End of the log" : "Log"}><Verbatim mono {text} /></Well>{/if}
  </div>
{/if}
