<script lang="ts">
  import ListChecks from "@lucide/svelte/icons/list-checks";
  import { backend } from "../backend/backend";
  import { live } from "../shell/live.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Page from "../ui/Page.svelte";
  import Paged from "../ui/Paged.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import SearchField from "../ui/SearchField.svelte";
  import Section from "../ui/Section.svelte";
  import RuleRow from "./RuleRow.svelte";

  const rules = live(backend.Rules);
  const all = $derived(rules.value ?? []);
  let query = $state("");
  const found = $derived(
    all.filter(({ sentence, server }) => `${sentence} ${server}`.toLowerCase().includes(query.trim().toLowerCase())),
  );
  const groups = $derived([
    { title: "Allowed without asking", items: found.filter(({ block }) => !block) },
    { title: "Blocked", description: "A block always wins.", items: found.filter(({ block }) => block) },
  ]);
</script>

<Page title="Rules" description="Answers that you gave ahead of time. Revoking one takes effect at once.">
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
      description="When Assent asks for your approval, you can also answer for next time, such as “Allow writing under Invoices, for a week”. Those answers are listed here."
    />
  {/if}
</Page>
