<!-- @component Offers each AGENTS.md that the user has neither accepted nor declined. -->
<script lang="ts">
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import { baseName } from "../ui/format";
  import Notice from "../ui/Notice.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ReviewDialog from "./ReviewDialog.svelte";

  const [path] = $derived(app.overview.skills.offered);
  const folder = $derived(baseName(path?.slice(0, -"AGENTS.md".length) ?? ""));
  let reviewing = $state<string>();
</script>

{#if path}
  {#key path}
    <Notice tone="accent">
      <p><Verbatim text={folder} /> has an AGENTS.md, with instructions for assistants. Should the model follow it?</p>
      {#snippet actions()}
        <Button small onclick={() => (reviewing = path)}>Read it first…</Button>
        <Button small variant="ghost" onclick={() => backend.RemoveSkill(path)}>No, thanks</Button>
      {/snippet}
    </Notice>
  {/key}
{/if}
{#if reviewing}<ReviewDialog source={reviewing} onclose={() => (reviewing = undefined)} />{/if}
