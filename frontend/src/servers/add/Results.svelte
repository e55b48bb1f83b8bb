<!-- @component What a search found in Assent's own list, and the registry's answer once the user asks for it. -->
<script lang="ts">
  import type { directory } from "../../backend/api";
  import Button from "../../ui/Button.svelte";
  import { count } from "../../ui/format";
  import Paged from "../../ui/Paged.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import Section from "../../ui/Section.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import EntryRow from "./EntryRow.svelte";
  import type { Search } from "./search.svelte";

  interface Props {
    search: Search;
    /** The registry's address. */
    address: string;
    onpick: (entry: directory.Entry) => void;
    onaddress: () => void;
  }

  let { search, address, onpick, onaddress }: Props = $props();
  const { listed, registry } = $derived(search);
  const host = $derived(URL.canParse(address) ? new URL(address).host : address);
</script>

{#snippet rows(label: string, items: directory.Entry[])}
  <Paged {label} {items} key={({ id }) => id}>
    {#snippet children(entry)}<EntryRow {entry} {onpick} />{/snippet}
  </Paged>
{/snippet}

<ProblemNotice problem={listed.problem} />
{#if listed.value?.length}
  {@render rows("Well-known servers", listed.value)}
{:else if listed.value}
  <p class="muted" role="status">Nothing in Assent’s short list matches.</p>
{/if}
{#if search.words.trim()}
  <Section title="More from a registry">
    {#snippet actions()}
      {#if !registry?.value}
        <Button small busy={registry?.busy} onclick={() => search.askRegistry()}>Search the registry</Button>
      {/if}
    {/snippet}
    <p class="muted small">
      {registry?.value ? "These come from" : "This sends your words to"}
      <Verbatim text={host} />. Assent has not checked its entries, and their publishers describe them.
      <button type="button" class="link" onclick={onaddress}>Use another registry</button>
    </p>
    <ProblemNotice problem={registry?.problem} />
    {#if registry?.value}
      {const { entries, more, unreadable } = $derived(registry.value)}
      {#if entries.length}
        {@render rows("Servers in the registry", entries)}
      {:else}
        <p class="muted" role="status">The registry has no match. It searches names, so try the name of a service.</p>
      {/if}
      {#if more}<p class="muted small">The registry has more. Use a narrower word.</p>{/if}
      {#if unreadable}<p class="muted small">Assent could not read {count(unreadable, "other result")}.</p>{/if}
    {/if}
  </Section>
{/if}
