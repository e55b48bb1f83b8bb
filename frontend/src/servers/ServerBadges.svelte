<script lang="ts">
  import ShieldOff from "@lucide/svelte/icons/shield-off";
  import type { Server } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import { count } from "../ui/format";
  import { states } from "./states";

  let { server }: { server: Server } = $props();
  const { word, icon, tone } = $derived(states[server.state]);
</script>

{#if server.unconfined}
  <Badge tone="warn" icon={ShieldOff} title="It can reach anything that you can">Unconfined</Badge>
{/if}
{#if server.withheld}<Badge tone="accent">{count(server.withheld, "change")}</Badge>{/if}
<Badge {tone} {icon}>{server.needsSignIn ? "Needs sign-in" : word}</Badge>
