<script lang="ts">
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import X from "@lucide/svelte/icons/x";
  import type { Launch, store } from "../../backend/api";
  import { backend } from "../../backend/backend";
  import { app } from "../../state/app.svelte";
  import Button from "../../ui/Button.svelte";
  import Checkbox from "../../ui/Checkbox.svelte";
  import IconButton from "../../ui/IconButton.svelte";
  import Switch from "../../ui/Switch.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import SiteField from "../SiteField.svelte";
  import type { Change } from "./review.svelte";

  let { name, launch, onchange }: { name: string; launch: Launch; onchange: (change: Change) => void } = $props();
  const { allRoots, roots = [], extra = [], sites = [], anySite, noNetwork, noSandbox } = $derived(launch.reach);
  const offered = $derived([...new Set([...app.overview.roots.map(({ path }) => path), ...roots])]);

  function give(path: string, given: boolean) {
    onchange({ roots: given ? [...roots, path] : roots.filter((each) => each !== path) });
  }

  function replace(old: store.Root, ...next: store.Root[]) {
    onchange({ extra: extra.flatMap((each) => (each === old ? next : each)) });
  }

  // Asking first shows a mistyped site beside its field, and leaves the rest as it was.
  async function allowSite(site: string) {
    const { reach } = await backend.ReviewLaunch(name, { ...launch.reach, sites: [...sites, site] });
    onchange({ sites: reach.sites });
  }

  async function allow() {
    const path = await backend.PickFolder();
    if (path && !extra.some((each) => each.path === path)) onchange({ extra: [...extra, { path }] });
  }
</script>

<div class="list">
  <div class="stack tight">
    <Switch
      label="All folders of this workspace"
      hint={launch.local ? "Those that you add later, too." : "It is told their paths, and nothing of what is in them."}
      checked={allRoots}
      onchange={(on) => onchange({ allRoots: on })}
    />
    {#each allRoots ? [] : offered as path (path)}
      <Checkbox checked={roots.includes(path)} onchange={(on) => give(path, on)}><Verbatim text={path} /></Checkbox>
    {/each}
  </div>
  {#if launch.local}
    <div class="stack tight">
      {#each extra as folder (folder.path)}
        <div class="row">
          <span class="grow"><Verbatim text={folder.path} /></span>
          <Checkbox checked={folder.readOnly} onchange={(readOnly) => replace(folder, { ...folder, readOnly })}>
            Read-only
          </Checkbox>
          <IconButton label="Remove {folder.path}" icon={X} onclick={() => replace(folder)} />
        </div>
      {/each}
      <div><Button small icon={FolderPlus} onclick={allow}>Allow a folder for this server alone…</Button></div>
    </div>
    <Switch
      label="Network"
      hint={launch.heldToSites
        ? "Without it, the server reaches no site and never asks for one."
        : "Needed to reach an online service."}
      checked={!noNetwork || noSandbox}
      disabled={noSandbox}
      onchange={(on) => onchange({ noNetwork: !on })}
    />
    {#if launch.heldToSites}
      <div class="stack tight">
        {#if allRoots || roots.length || extra.length}
          <Switch
            label="Any site"
            hint="It reaches every public site without asking, and could send your files there."
            checked={anySite}
            onchange={(on) => onchange({ anySite: on })}
          />
        {/if}
        {#each sites as site (site)}
          <div class="row">
            <span class="grow"><Verbatim text={site} /></span>
            <IconButton
              label="Remove {site}"
              icon={X}
              onclick={() => onchange({ sites: sites.filter((each) => each !== site) })}
            />
          </div>
        {/each}
        <SiteField onadd={allowSite} />
      </div>
    {/if}
    <Switch
      label="Sandbox"
      hint="Without it, the server can reach anything that you can, whatever you choose here."
      checked={!noSandbox}
      onchange={(on) => onchange({ noSandbox: !on })}
    />
  {/if}
</div>
