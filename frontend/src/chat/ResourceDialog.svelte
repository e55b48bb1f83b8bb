<script lang="ts">
  import type { gate } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Picker from "../tools/Picker.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Select from "../ui/Select.svelte";
  import TextField from "../ui/TextField.svelte";
  import { fromCall } from "./attachments";
  import type { Chat } from "./chat.svelte";

  let { chat, onclose }: { chat: Chat; onclose: () => void } = $props();
  const servers = app.overview.servers
    .filter(({ builtIn, reviewed, state }) => !builtIn && reviewed && state !== "off")
    .map(({ name }) => ({ value: name, label: name }));
  let server = $state(servers[0]?.value ?? "");
  let picked = $state.raw<gate.Resource>();
  let uri = $derived(picked?.uri ?? "");

  async function list(server: string): Promise<gate.Resource[]> {
    const [resources, offered] = await Promise.all([backend.Resources(server), backend.Offered()]);
    const templates = offered.filter((item) => item.server === server && item.uriTemplate);
    return [...templates.map((item) => ({ ...item, uri: item.uriTemplate ?? "" })), ...resources];
  }

  async function attach() {
    chat.attach(fromCall(uri === picked?.uri ? picked.name : uri, await backend.ReadResource(server, uri)));
  }
</script>

<Confirm title="Attach a resource" action="Attach" size="medium" disabled={!uri} onconfirm={attach} {onclose}>
  {#if server}
    <Select label="Server" options={servers} bind:value={server} onchange={() => (picked = undefined)} />
    <div class="stack tight resources">
      <Loaded from={list(server)}>
        {#snippet children(items)}<Picker
            noun="resources"
            {items}
            {picked}
            onpick={(item) => (picked = item)}
          />{/snippet}
      </Loaded>
    </div>
    <TextField
      label="Address"
      mono
      hint={uri.includes("{") ? "Replace each part in braces with your own value." : undefined}
      bind:value={uri}
    />
  {:else}
    <p class="muted">
      Resources are documents and data that a server offers. Add and review a server first, under Servers.
    </p>
  {/if}
</Confirm>

<style>
  .resources {
    max-height: 36vh;
    overflow: auto;
  }
  .resources > :global(*) {
    flex: none;
  }
</style>
