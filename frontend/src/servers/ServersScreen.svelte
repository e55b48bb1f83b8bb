<script lang="ts">
  import { untrack } from "svelte";
  import { app } from "../state/app.svelte";
  import { folderOffer } from "../state/folderOffer.svelte";
  import AddDialog from "./add/AddDialog.svelte";
  import { Review, type Change } from "./review/review.svelte";
  import ReviewDialog from "./review/ReviewDialog.svelte";
  import ServerList from "./ServerList.svelte";
  import ServerPage from "./ServerPage.svelte";

  const server = $derived(app.overview.servers.find(({ name }) => name === app.subject));
  let adding = $state(false);
  let review = $state.raw<Review>();

  function begin(name: string, change?: Change) {
    review = new Review(name);
    void review.begin(change);
  }

  $effect(() => {
    if (!server || folderOffer.pending?.server !== server.name) return;
    const [{ name, entry }, { folder }] = [server, folderOffer.pending];
    folderOffer.pending = undefined;
    untrack(() => begin(name, { roots: [...(entry.reach?.roots ?? []), folder] }));
  });

  function added([first, ...others]: string[]) {
    adding = false;
    if (first && !others.length) begin(first);
  }
</script>

{#if server}
  {#key server.id}<ServerPage {server} onreview={(change) => begin(server.name, change)} />{/key}
{:else}
  <ServerList onadd={() => (adding = true)} onreview={begin} />
{/if}
{#if adding}<AddDialog onadded={added} onclose={() => (adding = false)} />{/if}
{#if review}<ReviewDialog bind:review onclose={() => (review = undefined)} />{/if}
