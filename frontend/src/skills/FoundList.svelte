<script lang="ts">
  import BookOpen from "@lucide/svelte/icons/book-open";
  import type { skills } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import Item from "../ui/Item.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Paged from "../ui/Paged.svelte";
  import Section from "../ui/Section.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Summary from "./Summary.svelte";

  interface Props {
    title: string;
    from: Promise<skills.Found[]>;
    /** What to say of an empty list. */
    none: string;
    isAdded: (found: skills.Found) => boolean;
    onreview: (found: skills.Found) => void;
  }

  let { title, from, none, isAdded, onreview }: Props = $props();
</script>

<Section {title}>
  <Loaded {from}>
    {#snippet children(all)}
      {#if all.length}
        <Paged label={title} items={all} key={(found) => found}>
          {#snippet children(found)}
            <Item icon={BookOpen} tone={found.problem ? "warn" : "neutral"} title={found.name}>
              <Summary text={found.problem || found.description} />
              <p><Verbatim text={found.app ? `${found.app}: ${found.source}` : found.source} /></p>
              {#snippet end()}
                {#if isAdded(found)}
                  <Badge tone="ok">Added</Badge>
                {:else if found.problem}
                  <Badge tone="warn">Cannot be added</Badge>
                {:else}
                  <Button small aria-label="Review {found.name}" onclick={() => onreview(found)}>Review…</Button>
                {/if}
              {/snippet}
            </Item>
          {/snippet}
        </Paged>
      {:else}
        <p class="muted">{none}</p>
      {/if}
    {/snippet}
  </Loaded>
</Section>
