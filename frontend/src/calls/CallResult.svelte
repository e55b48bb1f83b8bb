<!-- @component All that is kept of a call: its result, where that came from, and its arguments. -->
<script lang="ts">
  import type { chat, result } from "../backend/api";
  import ClassBadge from "../ui/ClassBadge.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { dateTime, duration } from "../ui/format";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Masks from "./Masks.svelte";
  import ResultBlock from "./ResultBlock.svelte";

  interface Props {
    detail: result.Detail;
    /** The call's card, if that is on show above. */
    card?: result.Card;
    onreveal?: (reveal: chat.Reveal) => void;
  }

  let { detail, card, onreveal }: Props = $props();

  const { record, blocks, cut, masks } = $derived(detail);
  // The card already says what Assent's own tools changed, or why they failed. Their result says it again, to the model.
  const repeatsCard = $derived(
    card?.server === "folders" &&
      blocks.length === 1 &&
      (card.problem
        ? !!blocks[0]?.text?.startsWith(card.problem.cause)
        : card.tool !== "run_command" && (card.staged || !!card.changed)),
  );
</script>

{#each blocks as block, index (index)}
  {#snippet content()}<ResultBlock {block} call={record.id} {index} server={record.server ?? ""} />{/snippet}
  {#if repeatsCard}
    <Disclosure label="What the model was told">{@render content()}</Disclosure>
  {:else}
    {@render content()}
  {/if}
{:else}
  {#if record.result && record.status === "succeeded"}<TextBlock label="Result" text={record.result} />{/if}
{/each}
{#if cut}<p class="muted small">This is only the start of a long result.</p>{/if}
{#if masks?.length && onreveal}<Masks call={record.id} {masks} {onreveal} />{/if}
<div class="row wrap muted small">
  {#if record.class}<ClassBadge value={record.class} />{/if}
  <Verbatim
    text={[record.server, record.tool, dateTime(record.time), record.runMs && duration(record.runMs)]
      .filter(Boolean)
      .join(" · ")}
  />
</div>
{#if record.arguments}
  <Disclosure label="Arguments"><TextBlock label="Arguments" text={record.arguments} /></Disclosure>
{/if}
