<script lang="ts">
  import CircleSlash from "@lucide/svelte/icons/circle-slash";
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import type { inbox } from "../backend/api";
  import { diffLines } from "../ui/diff";
  import Diff from "../ui/Diff.svelte";
  import { count } from "../ui/format";
  import Table from "../ui/Table.svelte";
  import Tabs from "../ui/Tabs.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Arguments, { isLong } from "./Arguments.svelte";

  let { approval }: { approval: inbox.Approval } = $props();
  let tab = $state("details");
  const tabs = [
    { value: "details", label: "Details" },
    { value: "json", label: "Raw JSON" },
  ];

  const tables = $derived(approval.tables ?? []);
  const cells = $derived(new Set(tables.flatMap(({ rows }) => rows.flat())));
  // A target that is a whole argument shows once: under that argument's name, or in its table.
  const targets = $derived(
    approval.targets
      .filter(({ value, origin }) => origin || !cells.has(value))
      .map((target) => ({
        target,
        field: approval.fields.find(({ value, role }) => value === target.value && role === target.role),
      })),
  );
  const roleNames: Record<string, string> = { path: "File", site: "Site", recipient: "Recipient" };
  const first = $derived(
    targets.map(({ target, field }) => ({ ...target, name: field?.name ?? roleNames[target.role] ?? "Target" })),
  );
  const rest = $derived(approval.fields.filter((field) => !targets.some((each) => each.field === field)));
  // The diff of a new file would only repeat its content.
  const repeats = $derived.by(() => {
    const lines = diffLines(approval.diff ?? "").filter(({ kind }) => kind !== "note");
    const text = lines.map((line) => line.text).join("\n");
    return lines.every(({ kind }) => kind === "added") && rest.some(({ value }) => value.replace(/\n$/, "") === text);
  });
</script>

{#if approval.undoNote}
  <p class="row undo" data-tone={approval.undoable ? "ok" : "warn"}>
    {#if approval.undoable}<Undo2 size={15} />{:else}<CircleSlash size={15} />{/if}
    {approval.undoNote}
  </p>
{/if}
<Tabs label="View" {tabs} bind:value={tab}>
  {#if tab === "json"}
    <TextBlock label="Raw JSON" text={approval.arguments} />
  {:else}
    <Arguments rows={[...first, ...rest.filter(({ value }) => !isLong(value))]} />
    {#if approval.diff && !repeats}<Diff unified={approval.diff} />{/if}
    {#each tables as { name, columns, rows }, index (index)}
      <div class="stack tight">
        <p class="muted"><Verbatim text={name} /> <span class="small">({count(rows.length, "row")})</span></p>
        <Table label={name} {columns} {rows} />
      </div>
    {/each}
    <Arguments rows={rest.filter(({ value }) => isLong(value))} />
    {#if !approval.fields.length && !tables.length}<p class="muted">This call has no arguments.</p>{/if}
  {/if}
</Tabs>

<style>
  .undo {
    color: var(--tone);
  }
</style>
