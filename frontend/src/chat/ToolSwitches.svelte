<script lang="ts">
  import ToolsByServer from "../tools/ToolsByServer.svelte";
  import ClassBadge from "../ui/ClassBadge.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { count } from "../ui/format";
  import Switch from "../ui/Switch.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import type { Chat } from "./chat.svelte";

  let { chat, onclose }: { chat: Chat; onclose: () => void } = $props();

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
  <ToolsByServer>
    {#snippet server({ id, name }, tools)}
      {const on = $derived(!chat.off.includes(id))}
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
    {/snippet}
  </ToolsByServer>
</Dialog>
