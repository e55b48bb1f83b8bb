<script lang="ts">
  import Badge from "./Badge.svelte";
  import { statuses } from "./statuses";

  let { value }: { value: keyof typeof statuses } = $props();
  const { word, icon, tone } = $derived(statuses[value]);
</script>

<Badge {tone} {icon}>{word}</Badge>
