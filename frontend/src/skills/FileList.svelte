<!-- @component The files of a skill, each of which opens on its text, or on how that has changed. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import File from "@lucide/svelte/icons/file";
  import FileCode from "@lucide/svelte/icons/file-code";
  import FileText from "@lucide/svelte/icons/file-text";
  import type { skills } from "../backend/api";
  import Badge from "../ui/Badge.svelte";
  import Diff from "../ui/Diff.svelte";
  import { bytes } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import Paged from "../ui/Paged.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  interface Props {
    label: string;
    files: skills.File[];
    /** Says how each file stands to the reviewed copy. */
    compared?: boolean;
  }

  let { label, files, compared }: Props = $props();
  const isMain = ({ path }: skills.File) => path === "SKILL.md" || files.length === 1;
  const rank = (file: skills.File) => (file.warnings?.length ? 0 : isMain(file) ? 1 : file.script ? 2 : 3);
  const sorted = $derived(files.toSorted((a, b) => rank(a) - rank(b)));

  let toggled = $state<Record<string, boolean>>({});
  const fewChanges = $derived(!!compared && files.length <= 10);
  const isOpen = (file: skills.File) =>
    isMain(file) || (fewChanges && file.change !== "removed") ? !toggled[`/${file.path}`] : !!toggled[`/${file.path}`];
  const toggle = ({ path }: skills.File) => (toggled[`/${path}`] = !toggled[`/${path}`]);
  const changes = { new: "New", changed: "Changed", removed: "Removed", unchanged: "Unchanged" };
</script>

<Paged {label} items={sorted} key={({ path }) => path}>
  {#snippet children(file)}
    <div class="stack tight">
      <Item
        icon={file.script ? FileCode : file.binary ? File : FileText}
        tone={file.warnings?.length ? "warn" : "neutral"}
        title={file.path}
        expanded={isOpen(file)}
        onopen={file.binary ? undefined : () => toggle(file)}
      >
        {#each file.warnings ?? [] as warning, index (index)}<p class="warning"><Verbatim text={warning} /></p>{/each}
        {#snippet end()}
          {#if file.script}<Badge>Script</Badge>{/if}
          {#if file.binary}<Badge>Not text</Badge>{/if}
          {#if compared}<Badge tone={file.change === "removed" ? "danger" : "accent"}>
              {changes[file.change]}
            </Badge>{/if}
          <span class="muted small">{bytes(file.size)}</span>
          {#if !file.binary}
            {#if isOpen(file)}<ChevronDown size={14} />{:else}<ChevronRight size={14} />{/if}
          {/if}
        {/snippet}
      </Item>
      {#if !file.binary && isOpen(file)}
        {#if file.diff}
          <Diff unified={file.diff} label="Changes to {file.path}" />
        {:else}
          <TextBlock label="Text of {file.path}" text={file.text ?? ""} />
        {/if}
      {/if}
    </div>
  {/snippet}
</Paged>

<style>
  .warning {
    color: var(--warn);
  }
</style>
