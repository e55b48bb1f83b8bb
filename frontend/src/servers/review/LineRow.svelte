<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import CircleSlash from "@lucide/svelte/icons/circle-slash";
  import FileText from "@lucide/svelte/icons/file-text";
  import type { catalog, policy } from "../../backend/api";
  import Badge from "../../ui/Badge.svelte";
  import ClassBadge from "../../ui/ClassBadge.svelte";
  import { classes } from "../../ui/classes";
  import Item from "../../ui/Item.svelte";
  import Switch from "../../ui/Switch.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import FirstLine from "../FirstLine.svelte";
  import Flags from "./Flags.svelte";
  import { disputed, textOf, usable } from "./groups";
  import LineChanges from "./LineChanges.svelte";
  import LineEditor from "./LineEditor.svelte";
  import LineOpinion from "./LineOpinion.svelte";
  import type { Review } from "./review.svelte";

  /** `grouped` is the class that the heading above already names. */
  let { review, line, grouped }: { review: Review; line: catalog.Line; grouped?: policy.Class } = $props();
  const { kind, name, status } = $derived(line);
  const choice = $derived(review.choice(line));
  const look = $derived(kind === "tool" ? classes[choice.class] : { icon: FileText, tone: "neutral" as const });
  const spelledOut = $derived(status === "changed" || (status === "new" && !!line.flags?.length));
  let open = $state(false);
</script>

{#if usable(line)}
  <Item icon={look.icon} tone={look.tone} title={name} expanded={open} onopen={() => (open = !open)}>
    {#if !open && !spelledOut}<FirstLine text={textOf(line.description)} />{/if}
    {#snippet end()}
      {#if line.viewOnly}<Badge>For its view only</Badge>{/if}
      {#if kind !== "tool"}
        <Badge>{kind === "view-site" ? "site for a view" : kind}</Badge>
      {:else if choice.class !== grouped}
        {#if !grouped && status !== "accepted"}<Badge>{status === "new" ? "New" : "Changed"}</Badge>{/if}
        <ClassBadge value={choice.class} />
      {/if}
      <span class="row muted">
        {#if open}<ChevronDown size={14} />{:else}<ChevronRight size={14} />{/if}
      </span>
      <Switch label="Use {name}" hideLabel checked={!choice.off} onchange={(on) => review.pick(line, { off: !on })} />
    {/snippet}
  </Item>
  {#if line.opinion && disputed(line)}
    <div class="more"><LineOpinion {review} {line} opinion={line.opinion} /></div>
  {/if}
  {#if open || spelledOut}
    <div class="stack more">
      <Flags flags={line.flags} />
      <LineChanges {line} />
      {#if open}<LineEditor
          {line}
          {choice}
          local={review.launch.value?.local}
          onchange={(change) => review.pick(line, change)}
        />{/if}
    </div>
  {/if}
{:else}
  <Item icon={CircleSlash} title={name}>
    <Verbatim text={status === "removed" ? "The server no longer offers this." : (line.reason ?? "")} />
  </Item>
{/if}

<style>
  .more {
    gap: 10px;
    padding: 8px 0 4px min(42px, 4.7vw);
  }
</style>
