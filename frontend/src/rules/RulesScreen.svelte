<script lang="ts">
  import ListChecks from "@lucide/svelte/icons/list-checks";
  import Plus from "@lucide/svelte/icons/plus";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Page from "../ui/Page.svelte";
  import Paged from "../ui/Paged.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import Section from "../ui/Section.svelte";
  import NewRule from "./NewRule.svelte";
  import RuleRow from "./RuleRow.svelte";

  const rules = live(backend.Rules);
  const all = $derived(rules.value ?? []);
  let adding = $state(false);
  let query = $state("");
  const found = $derived(
    all.filter(({ sentence, server }) => `${sentence} ${server}`.toLowerCase().includes(query.trim().toLowerCase())),
  );
  const groups = $derived([
    { title: "Allowed without asking", items: found.filter(({ block }) => !block) },
    { title: "Blocked", description: "A block always wins.", items: found.filter(({ block }) => block) },
  ]);
</script>

{#snippet add()}
  <Button variant="primary" icon={Plus} onclick={() => (adding = true)}>New rule…</Button>
{/snippet}

<Page
  title="Rules"
  description="Answers that you gave ahead of time. Making or revoking one takes effect at once."
  actions={all.length ? add : undefined}
>
  <ProblemNotice problem={rules.problem} />
  {#if all.length > 10 || query}<SearchField label="Search rules" bind:value={query} />{/if}
  {#each groups.filter(({ items }) => items.length) as { title, description, items } (title)}
    <Section {title} {description}>
      <Paged label={title} {items} key={({ id }) => id}>
        {#snippet children(rule)}<RuleRow {rule} />{/snippet}
      </Paged>
    </Section>
  {/each}
  {#if query && !found.length}
    <p class="muted">No rules match.</p>
  {:else if rules.value?.length === 0}
    <EmptyState
      icon={ListChecks}
      title="No rules yet"
      description={"Keep Assent out of a private folder, or let it file your invoices without asking. You " +
        "can write a rule now, or tick one when Assent asks for your approval."}
    >
      {@render add()}
    </EmptyState>
  {/if}
</Page>

{#if adding}<NewRule onclose={() => (adding = false)} />{/if}
