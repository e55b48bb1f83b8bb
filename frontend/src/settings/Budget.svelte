<script lang="ts">
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Section from "../ui/Section.svelte";
  import BudgetFields from "./BudgetFields.svelte";

  const { settings, models } = $derived(app.overview);
  const unpriced = $derived(models.filter(({ price }) => !price?.input).map(({ name }) => name));
</script>

<Section
  title="Budget"
  description="How much Assent may use for one message. It then pauses, and you can let it go on."
>
  <Loaded from={backend.DefaultBudget()}>
    {#snippet children(defaults)}
      <BudgetFields {defaults} bind:budget={() => settings.budget, (budget) => app.saveSettings({ budget })} />
    {/snippet}
  </Loaded>
  {#if settings.budget?.dollars && unpriced.length}
    <p class="muted small">
      The limit on cost does not hold for {unpriced.join(", ")}. To count it, edit the model and give its prices under
      More options.
    </p>
  {/if}
</Section>
