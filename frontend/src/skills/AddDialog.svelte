<!-- @component Lists the skills that could be added. It stays open under a review, so that several can be added in turn. -->
<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import type { skills } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { baseName } from "../ui/format";
  import FoundList from "./FoundList.svelte";
  import ReviewDialog from "./ReviewDialog.svelte";

  let { folder, onclose }: { folder?: string; onclose: () => void } = $props();
  const { servers } = app.overview.skills;
  let reviewing = $state.raw<skills.Found & { only?: boolean }>();
  let added = $state<string[]>([]);

  const key = ({ server, source }: skills.Found) => `${server ?? ""} ${source}`;
  const list = {
    isAdded: (found: skills.Found) => !!found.added || added.includes(key(found)),
    onreview: (found: skills.Found) => (reviewing = found),
  };

  /** A folder that is one skill needs no list. */
  async function findIn(path: string) {
    const found = await backend.FindSkills(path);
    if (found.length === 1 && found[0] && !found[0].problem) reviewing = { ...found[0], only: true };
    return found;
  }

  const inFolder = $derived(folder ? findIn(folder) : undefined);

  async function choose() {
    folder = (await backend.PickFolder()) || folder;
  }

  function accepted() {
    if (reviewing?.only) onclose();
    else if (reviewing) added.push(key(reviewing));
  }
</script>

<Dialog
  title="Add a skill"
  description="You see all of a skill before it is added."
  size="large"
  height={560}
  {onclose}
>
  {#if folder && inFolder}
    <FoundList title="In {baseName(folder)}" from={inFolder} none="This folder holds no skills." {...list} />
  {:else}
    <FoundList
      title="From other apps on this computer"
      from={backend.FindSkills("")}
      none="None were found. If you have downloaded a skill, choose its folder."
      {...list}
    />
    {#each servers as server (server)}
      <FoundList title="From the server {server}" from={backend.ServerSkills(server)} none="It lists none." {...list} />
    {/each}
  {/if}
  {#snippet footer()}
    <Button icon={FolderOpen} onclick={choose}>Choose a folder…</Button>
    <Button onclick={onclose}>Done</Button>
  {/snippet}
</Dialog>

{#if reviewing}
  <ReviewDialog
    server={reviewing.server}
    source={reviewing.source}
    onaccepted={accepted}
    onclose={() => (reviewing = undefined)}
  />
{/if}
