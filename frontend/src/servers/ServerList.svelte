<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Plug from "@lucide/svelte/icons/plug";
  import Plus from "@lucide/svelte/icons/plus";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import Page from "../ui/Page.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import ServerBadges from "./ServerBadges.svelte";
  import { awaitsReview, placeOf } from "./states";

  let { onadd, onreview }: { onadd: () => void; onreview: (name: string) => void } = $props();
  const { servers } = $derived(app.overview);
  const own = $derived(servers.some(({ builtIn }) => !builtIn));
</script>

<Page title="Servers" description="Servers give Assent its tools. None of them runs until you have reviewed it.">
  {#snippet actions()}
    {#if own}<Button variant="primary" icon={Plus} onclick={onadd}>Add a server…</Button>{/if}
  {/snippet}
  <ul class="list" aria-label="Servers">
    {#each servers as server (server.id)}
      {const { name, tools, withheld, problem } = $derived(server)}
      {const place = $derived(placeOf(server))}
      <li>
        <Item icon={place.icon} title={name} onopen={() => app.go("servers", name)}>
          {const counts = $derived([tools && count(tools, "tool"), withheld && count(withheld, "change")])}
          <Verbatim text={[place.word, ...counts].filter(Boolean).join(" · ")} />
          {#if problem && !server.needsSignIn}
            <p class="problem"><Verbatim text={problem.cause} /></p>
          {/if}
          {#each server.missingFolders ?? [] as path (path)}
            <p class="problem"><Verbatim text="{path} does not exist." /></p>
          {/each}
          {#snippet end()}
            <ServerBadges {server} />
            {#if awaitsReview(server)}
              <Button small aria-label="Review {name}" onclick={() => onreview(name)}>Review</Button>
            {/if}
            <span class="row muted"><ChevronRight size={14} /></span>
          {/snippet}
        </Item>
      </li>
    {/each}
  </ul>
  {#if !own}
    <EmptyState
      icon={Plug}
      title="Connect your other tools"
      description={"Mail, calendars, code, databases: any MCP server works here. Search for one, paste one " +
        "from its instructions, or bring over those that you use in another app."}
    >
      <Button variant="primary" icon={Plus} onclick={onadd}>Add a server…</Button>
    </EmptyState>
  {/if}
</Page>

<style>
  .problem {
    max-height: 4.5em;
    margin-top: 2px;
    overflow: hidden;
    color: var(--text);
  }
</style>
