<script lang="ts">
  import Badge from "./Badge.svelte";
  import { classes } from "./classes";

  let { value }: { value: keyof typeof classes } = $props();
  const { word, meaning, icon, tone } = $derived(classes[value]);
</script>

<Badge {tone} {icon} title={meaning}>{word}</Badge>
