<!-- @component Verbatim text of any length. Long text is laid out a page at a time, and says how much is left. -->
<script lang="ts">
  import Button from "./Button.svelte";
  import { count } from "./format";
  import Verbatim from "./Verbatim.svelte";
  import Well from "./Well.svelte";

  let { label, text, mono = true }: { label: string; text: string; mono?: boolean } = $props();
  let shown = $state(20_000);
</script>

<div class="stack tight">
  <Well {label}><Verbatim text={text.slice(0, shown)} {mono} /></Well>
  {#if text.length > shown}
    <div>
      <Button small onclick={() => (shown *= 4)}>Show more ({count(text.length - shown, "character")} left)</Button>
    </div>
  {/if}
</div>
