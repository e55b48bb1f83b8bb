<script lang="ts">
  import BookOpen from "@lucide/svelte/icons/book-open";
  import FileText from "@lucide/svelte/icons/file-text";
  import X from "@lucide/svelte/icons/x";
  import type { Skill } from "../backend/api";
  import { backend } from "../backend/backend";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import { baseName } from "../ui/format";
  import IconButton from "../ui/IconButton.svelte";
  import Item from "../ui/Item.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import Summary from "./Summary.svelte";

  let { skill, onreview }: { skill: Skill; onreview: () => void } = $props();
  const { name, description, source, server, root, state: standing, why } = $derived(skill);
  const title = $derived(root ? `AGENTS.md in ${baseName(root)}` : name);
  const awaits = $derived(standing === "withheld" || standing === "offered");
  let removing = $state(false);
</script>

<Item
  icon={root ? FileText : BookOpen}
  tone={standing === "withheld" ? "warn" : standing === "ready" ? "accent" : "neutral"}
  {title}
  onopen={onreview}
>
  <Summary text={description} />
  <p><Verbatim text={server ? `From the server ${server}` : source} /></p>
  {#if why}<p><Verbatim text={why} /></p>{/if}
  {#snippet end()}
    {#if standing === "withheld"}
      <Badge tone="warn">Withheld</Badge>
    {:else if standing !== "ready"}
      <Badge>Not used</Badge>
    {:else if skill.gone}
      <Badge>Folder gone</Badge>
    {/if}
    {#if awaits}<Button small aria-label="Review {title}" onclick={onreview}>Review…</Button>{/if}
    {#if standing !== "declined"}
      <IconButton label="{root ? 'Do not use' : 'Remove'} {title}" icon={X} onclick={() => (removing = true)} />
    {/if}
  {/snippet}
</Item>

{#if removing}
  <Confirm
    title={root ? "Do without this AGENTS.md?" : "Remove this skill?"}
    action={root ? "Do not use it" : "Remove"}
    danger={!root}
    onconfirm={() => backend.RemoveSkill(name)}
    onclose={() => (removing = false)}
  >
    {#if root}
      <p>The model will not be given it, and it is not offered again. The file stays as it is.</p>
    {:else}
      <p>Assent deletes its copy of <Verbatim text={name} />. What you added it from stays as it is.</p>
    {/if}
  </Confirm>
{/if}
