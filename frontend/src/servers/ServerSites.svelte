<!-- @component The sites that a server was given, was refused, or has tried. -->
<script lang="ts">
  import Globe from "@lucide/svelte/icons/globe";
  import Monitor from "@lucide/svelte/icons/monitor";
  import X from "@lucide/svelte/icons/x";
  import type { catalog } from "../backend/api";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import Item from "../ui/Item.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import { Task } from "../ui/task.svelte";
  import SiteField from "./SiteField.svelte";

  let { name }: { name: string } = $props();
  const sites = live(() => backend.Sites(name));
  const task = new Task();
  const looks = {
    allowed: { tone: "ok", words: "Allowed" },
    refused: { tone: "neutral", words: "Refused" },
    missed: { tone: "warn", words: "It tried this, and was kept out" },
  } as const;

  const set = (site: string, standing: catalog.Standing) => task.run(() => backend.SetSite(name, site, standing));
</script>

<Section title="Sites">
  <ProblemNotice problem={sites.problem ?? task.problem} />
  {#if sites.value?.length}
    <div class="list">
      {#each sites.value as { site, standing, local, reviewed } (site)}
        <Item icon={local ? Monitor : Globe} tone={looks[standing].tone} title={site}>
          {looks[standing].words}{local ? " · On this computer or your local network" : ""}
          {#snippet end()}
            {#if standing === "allowed"}
              <Button small aria-label="Refuse {site}" onclick={() => set(site, "refused")}>Refuse</Button>
            {:else}
              <Button small aria-label="Allow {site}" onclick={() => set(site, "allowed")}>Allow</Button>
            {/if}
            {#if !reviewed}
              <IconButton
                label="Forget {site}"
                icon={X}
                onclick={() => task.run(() => backend.ForgetSite(name, site))}
              />
            {/if}
          {/snippet}
        </Item>
      {/each}
    </div>
  {/if}
  <SiteField onadd={(site) => backend.SetSite(name, site, "allowed")} />
</Section>
