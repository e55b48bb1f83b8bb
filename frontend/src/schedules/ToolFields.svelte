<!-- @component The tools that a schedule's runs have. A whole server is named by its id, and one tool by that and its name. -->
<script lang="ts">
  import ToolsByServer from "../tools/ToolsByServer.svelte";
  import { serversWithTools } from "../tools/servers";
  import Checkbox from "../ui/Checkbox.svelte";
  import ClassBadge from "../ui/ClassBadge.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import { count } from "../ui/format";
  import Select from "../ui/Select.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { limited = $bindable(), tools = $bindable() }: { limited: boolean; tools: string[] } = $props();

  const servers = serversWithTools();
  const choices = [
    { value: "all", label: "All of this workspace’s tools" },
    { value: "some", label: "Only those that I tick" },
  ];
  const serverOf = (key: string) => key.split("/")[0];

  /** Gives a server exactly these keys. What can no longer be used is dropped, since nothing here could untick it. */
  function give(server: string, keys: string[]) {
    const others = servers.filter(({ id }) => id !== server).map(({ id }) => id);
    tools = [...tools.filter((key) => others.includes(serverOf(key) ?? "")), ...keys];
  }
</script>

<Select
  label="Tools"
  options={choices}
  value={limited ? "some" : "all"}
  onchange={(value) => (limited = value === "some")}
/>
{#if limited}
  <ToolsByServer>
    {#snippet server({ id, name }, own)}
      {const all = $derived(own.map((tool) => `${id}/${tool.name}`))}
      {const on = $derived(all.filter((key) => tools.includes(id) || tools.includes(key)))}
      <Checkbox checked={on.length > 0} onchange={(next) => give(id, next ? [id] : [])}>
        <Verbatim text={name} />
      </Checkbox>
      <Disclosure label="{on.length} of {count(all.length, 'tool')}">
        {#each own as tool (tool.name)}
          {const key = $derived(`${id}/${tool.name}`)}
          <div class="row">
            <div class="grow">
              <Checkbox
                checked={on.includes(key)}
                onchange={(next) => give(id, next ? [...on, key] : on.filter((other) => other !== key))}
              >
                <Verbatim text={tool.name} />
              </Checkbox>
            </div>
            <ClassBadge value={tool.class} />
          </div>
        {/each}
      </Disclosure>
    {/snippet}
  </ToolsByServer>
{/if}
