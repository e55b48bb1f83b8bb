<script lang="ts">
  import type { gate } from "../backend/api";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import Picker from "../tools/Picker.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Loaded from "../ui/Loaded.svelte";
  import Select from "../ui/Select.svelte";
  import TextField from "../ui/TextField.svelte";
  import { fromCall } from "./attachments";
  import type { Chat } from "./chat.svelte";

  let { chat, onclose }: { chat: Chat; onclose: () => void } = $props();
  const offered = live(backend.ReviewedItems);
  const offering = $derived(offered.value?.filter(({ kind }) => kind === "resources" || kind === "template") ?? []);
  const servers = $derived(
    [...new Set(offering.map(({ server }) => server))].map((name) => ({ value: name, label: name })),
  );
  let chosen = $state<string>();
  const server = $derived(chosen ?? servers[0]?.value ?? "");
  let picked = $state.raw<gate.Resource>();
  let uri = $derived(picked?.uri ?? "");

  async function list(server: string): Promise<gate.Resource[]> {
    const resources = await backend.Resources(server);
    const templates = offering.filter((item) => item.server === server && item.uriTemplate);
    return [...templates.map((item) => ({ ...item, uri: item.uriTemplate ?? "" })), ...resources];
  }

  async function attach() {
    chat.attach(fromCall(uri === picked?.uri ? picked.name : uri, await backend.ReadResource(server, uri)));
  }
</script>

<Confirm title="Attach a resource" action="Attach" size="medium" disabled={!uri} onconfirm={attach} {onclose}>
  {#if server}
    <Select
      label="Server"
      options={servers}
      value={server}
      onchange={(name) => ([chosen, picked] = [name, undefined])}
    />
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
  {:else if offered.value}
    <p class="muted">Resources are documents and data that a server offers. None of your servers offers any.</p>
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
