<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import FileUp from "@lucide/svelte/icons/file-up";
  import type { ImportPreview } from "../../backend/api";
  import { backend, onEvent } from "../../backend/backend";
  import Button from "../../ui/Button.svelte";
  import Dialog from "../../ui/Dialog.svelte";
  import Item from "../../ui/Item.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import Section from "../../ui/Section.svelte";
  import { Task } from "../../ui/task.svelte";
  import TextArea from "../../ui/TextArea.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import PreviewDialog from "./PreviewDialog.svelte";

  let { onadded, onclose }: { onadded: (names: string[]) => void; onclose: () => void } = $props();
  const hosts = backend.FindHosts();
  const task = new Task();
  let text = $state("");
  let preview = $state.raw<ImportPreview>();

  async function parse() {
    if (text.trim()) preview = await task.run(() => backend.ParseImport(text));
  }

  async function read(path?: string) {
    if (path) preview = await task.run(() => backend.ReadImport(path));
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void parse();
  }

  $effect(() => onEvent("drop", ({ paths }) => preview || read(paths?.[0])));
</script>

{#if preview}
  <PreviewDialog {preview} {onadded} onback={() => (preview = undefined)} {onclose} />
{:else}
  <Dialog title="Add a server" description="Nothing starts until you have reviewed it." onsubmit={parse} {onclose}>
    <TextArea
      label="Command, address or JSON"
      hint="Paste it as it stands in the server’s instructions."
      placeholder={'npx -y @modelcontextprotocol/server-memory\nhttps://example.com/mcp\n{ "mcpServers": … }'}
      mono
      autofocus
      {onkeydown}
      bind:value={text}
    />
    <ProblemNotice problem={task.problem} />
    {#await hosts then found}
      {#if found.length}
        <Section title="Or bring them from another app" description="That app’s own settings stay as they are.">
          <ul class="list">
            {#each found as { host, path } (host + path)}
              <li>
                <Item icon={AppWindow} title={host} onopen={() => read(path)}>
                  <Verbatim text={path} />
                  {#snippet end()}<span class="row muted"><ChevronRight size={14} /></span>{/snippet}
                </Item>
              </li>
            {/each}
          </ul>
        </Section>
      {/if}
    {/await}
    {#snippet footer()}
      <Button icon={FileUp} onclick={async () => read(await backend.PickFile("Open a configuration file or bundle"))}>
        Open a file or .mcpb…
      </Button>
      <span class="grow"></span>
      <Button onclick={onclose}>Cancel</Button>
      <Button type="submit" variant="primary" busy={task.busy} disabled={!text.trim()}>Continue</Button>
    {/snippet}
  </Dialog>
{/if}
