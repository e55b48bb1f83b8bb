<script lang="ts">
  import Button from "../../ui/Button.svelte";
  import { whole } from "../../ui/format";
  import Paged from "../../ui/Paged.svelte";
  import Section from "../../ui/Section.svelte";
  import { usable, type Group } from "./groups";
  import LineRow from "./LineRow.svelte";
  import { keyOf, type Review } from "./review.svelte";

  let { review, group }: { review: Review; group: Group } = $props();
  const switchable = $derived(group.lines.filter(usable));
  const anyOn = $derived(switchable.some((line) => !review.choice(line).off));

  function switchAll() {
    const off = anyOn;
    for (const line of switchable) review.pick(line, { off });
  }
</script>

<Section title={group.title} description={group.note}>
  {#snippet actions()}
    {#if switchable.length > 1}
      <Button small variant="ghost" onclick={switchAll}>
        Switch all {whole(switchable.length)}
        {anyOn ? "off" : "on"}
      </Button>
    {/if}
  {/snippet}
  <Paged
    label={group.title}
    items={group.lines}
    first={group.class && group.lines.length > 15 ? 8 : undefined}
    key={keyOf}
  >
    {#snippet children(line)}<LineRow {review} {line} grouped={group.class} />{/snippet}
  </Paged>
</Section>
