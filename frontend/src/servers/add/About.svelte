<!-- @component Who is behind a server from the directory, and what adding it comes to. -->
<script lang="ts">
  import type { directory } from "../../backend/api";
  import { app } from "../../state/app.svelte";
  import Facts from "../../ui/Facts.svelte";
  import Notice from "../../ui/Notice.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";

  let { entry }: { entry: directory.Entry } = $props();
  const { url, reach } = $derived(entry.candidate?.entry ?? {});
</script>

{#if entry.unvetted}
  <Notice tone="warn" title="Unvetted">
    <p>It comes from a registry, and Assent has checked nothing about it. Go on only if you trust its publisher.</p>
  </Notice>
{/if}
<p>
  <Verbatim text={entry.description} />
  {#if entry.website}
    <button type="button" class="link" onclick={() => (app.link = entry.website)}>Its instructions</button>
  {/if}
</p>
<Facts
  facts={{
    Publisher: entry.publisher,
    Package: entry.package,
    Version: entry.package && `${entry.version}, fixed`,
    Address: url,
    Needs: entry.needs.join(", "),
    Sites: reach?.sites?.join(", "),
  }}
/>
