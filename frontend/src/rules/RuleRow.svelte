<script lang="ts">
  import Ban from "@lucide/svelte/icons/ban";
  import Check from "@lucide/svelte/icons/check";
  import Pause from "@lucide/svelte/icons/pause";
  import type { Rule } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import { count, dateTime } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { rule }: { rule: Rule } = $props();
  const { id, sentence, meaning, gap, server, tool, block, paused, conversation, ends, uses, lastUsed } =
    $derived(rule);
  const title = $derived(app.conversations.find((each) => each.id === conversation)?.title);
  const lasting = $derived(rule.scheduleName ? `In the runs of “${rule.scheduleName}”` : "In this workspace");
  const scope = $derived(conversation ? `In ${title ? `“${title}”` : "one conversation"}` : lasting);
  const until = $derived(ends ? `Until ${dateTime(ends)}` : !conversation && "Until you revoke it");
  const used = $derived(lastUsed ? `Used ${count(uses, "time")}, last on ${dateTime(lastUsed)}` : "Not used yet");

  async function revoke() {
    await backend.RevokeRule(id);
    toast("Revoked the rule.");
  }
</script>

<Item icon={block ? Ban : paused ? Pause : Check} tone={block ? "danger" : paused ? "warn" : "ok"} title={sentence}>
  {#if meaning}<p>{meaning}</p>{/if}
  {#if gap}<p><Verbatim text={gap} /></p>{/if}
  <p><Verbatim text={[server, scope, until, used].filter(Boolean).join(" · ")} /></p>
  {#if paused}<p>
      {tool ? "Its tool has" : "The server’s tools have"} changed since you made it, so Assent asks again.
    </p>{/if}
  {#snippet end()}
    {#if paused}<Badge tone="warn">Paused</Badge>{/if}
    <Button small aria-label="Revoke: {sentence}" onclick={revoke}>Revoke</Button>
  {/snippet}
</Item>
