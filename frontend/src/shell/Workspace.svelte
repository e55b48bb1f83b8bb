<script lang="ts">
  import ChatScreen from "../chat/ChatScreen.svelte";
  import { chats } from "../chat/chats.svelte";
  import { problemOf } from "../backend/problem";
  import Button from "../ui/Button.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { app } from "../state/app.svelte";
  import Drawer from "./Drawer.svelte";
  import { loadScreen } from "./places";
  import Sidebar from "./Sidebar.svelte";

  chats.arrive();
</script>

<div class="workspace">
  <Drawer><Sidebar /></Drawer>
  <main>
    {#key app.screen}
      <svelte:boundary>
        {#if app.screen === "chat"}
          {#key chats.current}
            {#if chats.current}<ChatScreen chat={chats.current} />{/if}
          {/key}
        {:else}
          {#await loadScreen(app.screen) then Screen}<Screen />{/await}
        {/if}
        {#snippet failed(error, reset)}
          <Page title="This screen could not be shown">
            <ProblemNotice problem={problemOf(error)}>
              {#snippet actions()}<Button small onclick={reset}>Try again</Button>{/snippet}
            </ProblemNotice>
          </Page>
        {/snippet}
      </svelte:boundary>
    {/key}
  </main>
</div>

<style>
  .workspace {
    display: grid;
    grid-template: 100% / auto minmax(0, 1fr);
    height: 100%;
  }
</style>
