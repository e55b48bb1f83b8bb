<script lang="ts">
  import type { Launch } from "../backend/api";
  import Facts from "../ui/Facts.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { launch }: { launch: Launch } = $props();
  const { command, local, dir, env, previous } = $derived(launch);
</script>

<div class="stack tight">
  <!-- It never scrolls on its own, so that padding cannot push the end of a command out of sight. -->
  <p class="well"><Verbatim mono text={command} /></p>
  <Facts facts={{ "It was": previous, "Runs in": dir, [local ? "Variables" : "Headers"]: env?.join(", ") }} />
</div>

<style>
  .well {
    max-height: none;
  }
</style>
