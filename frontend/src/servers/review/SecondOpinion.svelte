<!-- @component Asks the user's own model about the classes, and says what came of it. -->
<script lang="ts">
  import type { catalog } from "../../backend/api";
  import { app } from "../../state/app.svelte";
  import Button from "../../ui/Button.svelte";
  import { whole } from "../../ui/format";
  import Notice from "../../ui/Notice.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import Spinner from "../../ui/Spinner.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import { disputed, usable } from "./groups";
  import type { Review } from "./review.svelte";

  let { review, offer }: { review: Review; offer: catalog.Review } = $props();
  const model = $derived(app.overview.models.at(0)?.name);
  const tools = $derived(offer.tools.filter(usable));
  const answered = $derived(tools.filter(({ opinion }) => opinion).length);
  const differing = $derived(tools.filter(disputed).length);
  const left = $derived(tools.length - answered);

  $effect(() => () => review.stopAsking());
</script>

{#if model && tools.length}
  <Notice>
    <div class="row">
      <p class="grow small">
        {#if review.asking.busy}
          Asking <Verbatim text={model} /> about these tools…
        {:else if answered}
          Your model, <Verbatim text={model} />, agrees on {whole(answered - differing)} of {whole(answered)}.
          {#if left}It gave no opinion on {whole(left)} more.{/if}
        {:else}
          Assent guesses what each tool does from its words. For a second opinion, it can send their definitions to your
          model, <Verbatim text={model} />.
        {/if}
      </p>
      {#if review.asking.busy}
        <Spinner size={14} />
        <Button small onclick={() => review.stopAsking()}>Stop</Button>
      {:else if left}
        <Button small onclick={() => review.askModel(offer)}>
          {answered ? "Ask about the rest" : "Get a second opinion"}
        </Button>
      {/if}
    </div>
  </Notice>
  <ProblemNotice problem={review.asking.problem} />
{/if}
