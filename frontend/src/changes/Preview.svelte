<!-- @component What the picked row of a review would do: a file's content, or all that lies under a folder. -->
<script lang="ts">
  import Badge from "../ui/Badge.svelte";
  import { baseName, bytes, count } from "../ui/format";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Content from "./Content.svelte";
  import { groups } from "./looks";
  import Manifest from "./Manifest.svelte";
  import { relative } from "./paths";
  import type { Review } from "./review.svelte";
  import { sections, type Node } from "./tree";

  let { review, node, conversation }: { review: Review; node: Node; conversation: string } = $props();
  const { entry, name } = $derived(node);
  const { base } = $derived(review.tree);
  const change = $derived(entry?.changes[0]);
  const { word, icon, tone } = $derived(sections[change && !entry?.group ? change.kind : node.section]);

  const size = $derived.by(() => {
    if (!entry || !change) return count(node.end - node.start, "change");
    const { kind, folder, link, items, before = 0, after = 0 } = change;
    if (entry.group) return count(entry.changes.length, "change");
    if (link) return "A link";
    if (folder) return items ? `A folder with ${count(items, "item")}` : "A folder";
    if (kind === "changed" && bytes(before) !== bytes(after)) return `${bytes(before)} → ${bytes(after)}`;
    return bytes(kind === "deleted" ? before : after);
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<section class="stack" aria-label="Preview" tabindex="0">
  <header>
    <div class="row">
      <h3 class="grow"><Verbatim text={entry ? baseName(entry.path) : name} /></h3>
      {#if node.depth}<Badge {tone} {icon}>{entry?.group ? groups[entry.group].word : word}</Badge>{/if}
    </div>
    <p class="muted small">
      {#if change?.from && !entry?.group}
        <Verbatim text={relative(change.from, base)} /> → <Verbatim text={relative(change.path, base)} /> ·
      {:else if entry && relative(entry.path, base) !== baseName(entry.path)}
        <Verbatim text={relative(entry.path, base)} /> ·
      {/if}
      {size}
      {#if change?.permissions && !entry?.group}· Permissions change from {change.permissions}{/if}
    </p>
  </header>
  {#if change?.conflict}
    <Notice tone="warn">
      <strong><Verbatim text={change.conflict.replaceAll(JSON.stringify(change.path), () => `“${name}”`)} /></strong>
      <p>Your file is not overwritten. This change keeps waiting until you discard it, or ask for it anew.</p>
    </Notice>
  {:else if change?.flag}
    <Notice tone="warn" title={change.flag}><p>It is left out unless you tick it.</p></Notice>
  {/if}
  {#if !entry || !change}
    <Manifest entries={review.entries(node)} />
  {:else if entry.group}
    <p class="muted">{groups[entry.group].meaning}</p>
    <Manifest entries={[entry]} unfold />
  {:else if change.link}
    <p>It leads to <Verbatim mono text={change.link} /></p>
  {:else if !change.folder}
    <Content {conversation} {change} />
  {:else if change.kind === "changed"}
    <p class="muted">Its permissions change.</p>
  {/if}
</section>

<style>
  section {
    gap: 12px;
    padding: 14px 20px 20px;
    overflow: auto;
    outline-offset: -2px;
  }
  section > :global(*) {
    flex-shrink: 0;
  }
  section :global([role="group"]) {
    max-height: none;
  }
  h3 {
    font-size: var(--text-lg);
  }
  header p {
    margin-top: 2px;
  }
</style>
