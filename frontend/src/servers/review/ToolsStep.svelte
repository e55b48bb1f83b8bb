<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import Globe from "@lucide/svelte/icons/globe";
  import type { catalog } from "../../backend/api";
  import Disclosure from "../../ui/Disclosure.svelte";
  import Facts from "../../ui/Facts.svelte";
  import Notice from "../../ui/Notice.svelte";
  import SearchField from "../../ui/SearchField.svelte";
  import Switch from "../../ui/Switch.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import Well from "../../ui/Well.svelte";
  import FixVersion from "./FixVersion.svelte";
  import Flags from "./Flags.svelte";
  import { groupsOf, textOf } from "./groups";
  import LineGroup from "./LineGroup.svelte";
  import type { Review } from "./review.svelte";
  import SecondOpinion from "./SecondOpinion.svelte";
  import Spans from "./Spans.svelte";

  let { review, offer }: { review: Review; offer: catalog.Review } = $props();
  const { instructions = [], flags = [], changes = [] } = $derived(offer);
  const roots = $derived(offer.others.find(({ kind }) => kind === "roots"));
  const sites = $derived(offer.others.filter(({ kind }) => kind === "site"));
  const floating = $derived(review.launch.value?.floating);
  const groups = $derived(groupsOf(offer));
  const suspect = $derived(flags.length > 0 || instructions.some(({ added, removed }) => added || removed));

  let query = $state("");
  const wanted = $derived(query.trim().toLowerCase());
  const matches = (line: catalog.Line) => `${line.name} ${textOf(line.description)}`.toLowerCase().includes(wanted);
  const found = $derived(
    groups.map((group) => ({ ...group, lines: group.lines.filter(matches) })).filter(({ lines }) => lines.length),
  );
</script>

{#snippet ownWords()}
  <Flags {flags} />
  <Well label="The server’s instructions"><Spans spans={instructions} /></Well>
{/snippet}

{#if roots}
  <Notice tone="accent" icon={FolderOpen}>
    <Switch
      label="Give it your folders"
      hint={textOf(roots.description)}
      checked={!review.choice(roots).off}
      onchange={(on) => review.pick(roots, { off: !on })}
    />
    <Flags flags={roots.flags} />
  </Notice>
{/if}
{#if sites.length}
  <Notice tone="accent" icon={Globe}>
    <div class="stack tight">
      {#each sites as site (site.name)}
        <Switch
          label="Let it connect to {site.name}"
          hint={textOf(site.description)}
          checked={!review.choice(site).off}
          onchange={(on) => review.pick(site, { off: !on })}
        />
      {/each}
    </div>
  </Notice>
{/if}
{#if changes.length}
  <Notice tone="accent" title="The server itself has changed">
    {#each changes as change, index (index)}<p><Verbatim text={change} /></p>{/each}
  </Notice>
{/if}
{#if suspect}
  <div class="stack tight">
    <h3>What it tells the model</h3>
    {@render ownWords()}
  </div>
{/if}
{#if floating && offer.installed}<FixVersion {review} {floating} version={offer.installed} />{/if}
<SecondOpinion {review} {offer} />
{#if offer.tools.length + offer.others.length > 20}<SearchField label="Search tools" bind:value={query} />{/if}
{#each found as group (group.title)}
  <LineGroup {review} {group} />
{:else}
  <p class="muted">{wanted ? "No tools match." : "This server offers no tools."}</p>
{/each}
<Disclosure label="About this server">
  <Facts facts={{ Version: offer.version, Protocol: offer.protocol }} />
  {#if textOf(instructions) && !suspect}
    <p class="muted small">It tells the model this, which is marked as the server’s own words:</p>
    {@render ownWords()}
  {/if}
</Disclosure>
