<script lang="ts">
  import BookOpen from "@lucide/svelte/icons/book-open";
  import Plus from "@lucide/svelte/icons/plus";
  import type { Skill } from "../backend/api";
  import { backend, onEvent } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import { workspaceName } from "../state/names";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import AddDialog from "./AddDialog.svelte";
  import ReviewDialog from "./ReviewDialog.svelte";
  import SkillRow from "./SkillRow.svelte";

  const all = live(() => backend.Skills());
  const skills = $derived(all.value?.filter(({ root }) => !root) ?? []);
  const agents = $derived(all.value?.filter(({ root }) => root) ?? []);

  /** The dialog for adding is open, on a folder or on what other apps and servers have. */
  let adding = $state.raw<{ folder?: string }>();
  let reviewing = $state.raw<Pick<Skill, "server" | "source">>();

  $effect(() =>
    onEvent("drop", ({ paths = [] }) => {
      if (!adding && !reviewing) adding = { folder: paths[0] };
    }),
  );
  const workspace = $derived(workspaceName(app.overview.workspace.name));
</script>

{#snippet add()}<Button variant="primary" icon={Plus} onclick={() => (adding = {})}>Add a skill…</Button>{/snippet}

{#snippet rows(label: string, list: Skill[])}
  <ul class="list" aria-label={label}>
    {#each list as skill (skill.name)}<li><SkillRow {skill} onreview={() => (reviewing = skill)} /></li>{/each}
  </ul>
{/snippet}

<Page
  title="Skills"
  description="A skill teaches the model how to do one kind of task. Assent uses only the copy that you reviewed."
  actions={skills.length ? add : undefined}
>
  <ProblemNotice problem={all.problem} />
  {#if skills.length}
    {@render rows("Skills", skills)}
  {:else if all.value}
    <EmptyState
      icon={BookOpen}
      title="No skills yet"
      description="Add one from a folder, from another app on this computer, or from a server."
    >
      {@render add()}
    </EmptyState>
  {/if}
  {#if agents.length}
    <Section
      title="Your folders’ instructions"
      description="The model reads an AGENTS.md that you accept in every conversation of the workspace “{workspace}”."
    >
      {@render rows("Instructions", agents)}
    </Section>
  {/if}
</Page>

{#if adding}<AddDialog folder={adding.folder} onclose={() => (adding = undefined)} />{/if}
{#if reviewing}
  <ReviewDialog server={reviewing.server} source={reviewing.source} onclose={() => (reviewing = undefined)} />
{/if}
