<!-- @component Where the model's second opinion differs: what it raised, or what it proposes. -->
<script lang="ts">
  import type { catalog } from "../../backend/api";
  import Button from "../../ui/Button.svelte";
  import { classes } from "../../ui/classes";
  import Verbatim from "../../ui/Verbatim.svelte";
  import { above, withClass } from "./groups";
  import type { Review } from "./review.svelte";

  let { review, line, opinion }: { review: Review; line: catalog.Line; opinion: catalog.Opinion } = $props();
  const choice = $derived(review.choice(line));
  const meaning = $derived(classes[opinion.class].meaning);
  const taken = $derived(choice.class === opinion.class);
</script>

<div class="row">
  <div class="grow small">
    <p>
      {#if opinion.raisedFrom && taken}
        Your model raised this from “{classes[opinion.raisedFrom].meaning}” to “{meaning}”.
      {:else if above(choice.class, opinion.class)}
        Your model proposes “{meaning}”, which is less careful. The server’s own words can sway it.
      {:else}
        Your model proposes “{meaning}”.
      {/if}
    </p>
    {#if opinion.reason}<p class="muted">It says: <Verbatim text={opinion.reason} /></p>{/if}
  </div>
  {#if !opinion.raisedFrom || !taken}
    <Button small disabled={taken} onclick={() => review.pick(line, withClass(choice, opinion.class))}>
      {taken ? "Changed" : "Change it"}
    </Button>
  {/if}
</div>
