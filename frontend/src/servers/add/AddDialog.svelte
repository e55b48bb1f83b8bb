<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import FileUp from "@lucide/svelte/icons/file-up";
  import type { directory, ImportPreview } from "../../backend/api";
  import { backend, onEvent } from "../../backend/backend";
  import Button from "../../ui/Button.svelte";
  import Confirm from "../../ui/Confirm.svelte";
  import Dialog from "../../ui/Dialog.svelte";
  import Item from "../../ui/Item.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import SearchField from "../../ui/SearchField.svelte";
  import Section from "../../ui/Section.svelte";
  import { Task } from "../../ui/task.svelte";
  import TextArea from "../../ui/TextArea.svelte";
  import TextField from "../../ui/TextField.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import PreviewDialog from "./PreviewDialog.svelte";
  import Results from "./Results.svelte";
  import { isPaste, isWish, Search } from "./search.svelte";

  let { onadded, onclose }: { onadded: (names: string[]) => void; onclose: () => void } = $props();
  const hosts = backend.FindHosts();
  const task = new Task();
  let text = $state("");
  let preview = $state.raw<ImportPreview>();
  /** The directory's entry that the preview is of. */
  let picked = $state.raw<directory.Entry>();
  const search = new Search();
  let address = $state("");
  /** What the user has typed as another registry's address, while that dialog is open. */
  let newAddress = $state<string>();
  void backend.Registry().then((stored) => (address = stored));

  async function parse() {
    if (text.trim()) preview = await task.run(() => backend.ParseImport(text));
  }

  function proceed() {
    if (search.active) return;
    if (isWish(text)) search.words = text.trim();
    else void parse();
  }

  // People paste into whichever field has the focus.
  function onpaste(event: ClipboardEvent) {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!isPaste(pasted)) return;
    event.preventDefault();
    [text, search.words] = [pasted, ""];
  }

  function pick(entry: directory.Entry) {
    if (entry.candidate) [picked, preview] = [entry, { candidates: [structuredClone(entry.candidate)] }];
  }

  async function changeAddress() {
    await backend.SetRegistry(newAddress ?? "");
    address = await backend.Registry();
    search.registry = undefined;
  }

  async function read(path?: string) {
    if (path) preview = await task.run(() => backend.ReadImport(path));
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) proceed();
  }

  $effect(() => onEvent("drop", ({ paths }) => preview || read(paths?.[0])));
</script>

{#if preview}
  <PreviewDialog {preview} entry={picked} {onadded} onback={() => (preview = picked = undefined)} {onclose} />
{:else}
  <Dialog
    title="Add a server"
    description="Nothing starts until you have reviewed it."
    height={560}
    onsubmit={proceed}
    {onclose}
  >
    <SearchField
      label="Search by what you want to do"
      autofocus
      {onpaste}
      bind:value={() => search.words, (words = "") => (search.words = words)}
    />
    {#if search.active}
      <ProblemNotice problem={task.problem} />
      <Results {search} {address} onpick={pick} onaddress={() => (newAddress = address)} />
      {#if text.trim() && text.trim() === search.words}
        <p class="muted small">
          Is <Verbatim mono text={search.words} /> a program on this computer?
          <button type="button" class="link" onclick={parse}>Add it as a command</button>
        </p>
      {/if}
    {:else}
      <div class="row wrap" role="group" aria-label="Well-known servers">
        {#each search.listed.value?.slice(0, 10) ?? [] as entry (entry.id)}
          <Button small onclick={() => pick(entry)}>{entry.title}</Button>
        {/each}
        <Button small variant="ghost" onclick={() => (search.browsing = true)}>Show all</Button>
      </div>
      <TextArea
        label="Command, address or JSON"
        hint="For any other server, paste it as it stands in the server’s instructions."
        placeholder={'npx -y @modelcontextprotocol/server-memory\nhttps://example.com/mcp\n{ "mcpServers": … }'}
        mono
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
    {/if}
    {#snippet footer()}
      <Button icon={FileUp} onclick={async () => read(await backend.PickFile("Open a configuration file or bundle"))}>
        Open a file or .mcpb…
      </Button>
      <span class="grow"></span>
      {#if search.active}
        <Button onclick={() => (search.words = "")}>Back</Button>
      {:else}
        <Button onclick={onclose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={task.busy} disabled={!text.trim()}>Continue</Button>
      {/if}
    {/snippet}
  </Dialog>
{/if}
{#if newAddress !== undefined}
  <Confirm
    title="Use another registry"
    action="Save"
    onconfirm={changeAddress}
    onclose={() => (newAddress = undefined)}
  >
    <TextField
      label="Address"
      hint="Any service that speaks the MCP Registry API. Leave it empty for the usual one."
      mono
      autofocus
      bind:value={newAddress}
    />
  </Confirm>
{/if}
