<script lang="ts">
  import { backend } from "../backend/backend";
  import ClassBadge from "../ui/ClassBadge.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { count } from "../ui/format";
  import Loaded from "../ui/Loaded.svelte";
  import Switch from "../ui/Switch.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { app } from "../state/app.svelte";
  import type { Chat } from "./chat.svelte";

  let { chat, onclose }: { chat: Chat; onclose: () => void } = $props();
  const servers = app.overview.servers.filter(({ tools, state }) => tools && state !== "off");

  function turn(key: string, on: boolean) {
    chat.off = on ? chat.off.filter((other) => other !== key) : [...chat.off, key];
    void chat.save();
  }
</script>

<Dialog
  title="Tools in this conversation"
  description="The model can neither see nor use what you switch off here."
  {onclose}
>
  <Loaded from={backend.ReviewedItems()}>
    {#snippet children(offered)}
      <ul class="list">
        {#each servers as { id, name } (id)}
          {const on = $derived(!chat.off.includes(id))}
          {const tools = $derived(offered.filter(({ kind, serverId }) => kind === "tool" && serverId === id))}
          <li>
            <Switch label={name} checked={on} onchange={(next) => turn(id, next)} />
            <Disclosure label={count(tools.length, "tool")}>
              {#each tools as tool (tool.name)}
                {const key = $derived(`${id}/${tool.name}`)}
                <div class="row">
                  <span class="grow" title={tool.description}><Verbatim text={tool.name} /></span>
                  <ClassBadge value={tool.class} />
                  <Switch
                    label={tool.name}
                    hideLabel
                    disabled={!on}
                    checked={on && !chat.off.includes(key)}
                    onchange={(next) => turn(key, next)}
                  />
                </div>
              {/each}
            </Disclosure>
          </li>
        {:else}
          <li class="muted">There are no tools yet. Pick a folder or add a server.</li>
        {/each}
      </ul>
    {/snippet}
  </Loaded>
</Dialog>
