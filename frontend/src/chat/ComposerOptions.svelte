<script lang="ts">
  import BookOpen from "@lucide/svelte/icons/book-open";
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Paperclip from "@lucide/svelte/icons/paperclip";
  import Plus from "@lucide/svelte/icons/plus";
  import SlidersHorizontal from "@lucide/svelte/icons/sliders-horizontal";
  import SquareSlash from "@lucide/svelte/icons/square-slash";
  import Wrench from "@lucide/svelte/icons/wrench";
  import { backend } from "../backend/backend";
  import { usesPlan } from "../models/chatgpt";
  import UsingPlan from "../models/UsingPlan.svelte";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import IconButton from "../ui/IconButton.svelte";
  import Menu from "../ui/Menu.svelte";
  import { fromPath } from "./attachments";
  import type { Chat } from "./chat.svelte";

  let { chat }: { chat: Chat } = $props();
  let dialog = $state<"tools" | "resource">();
  const close = () => (dialog = undefined);
  const { models } = $derived(app.overview);
  const model = $derived(chat.answerer);

  const additions = $derived([
    {
      label: "Attach files…",
      icon: Paperclip,
      action: async () => chat.attach(...(await backend.PickFiles()).map(fromPath)),
    },
    { label: "Attach a server’s resource…", icon: BookOpen, action: () => (dialog = "resource") },
    ...(chat.draft ? [] : [{ label: "Use a server’s prompt", icon: SquareSlash, action: () => chat.propose("/") }]),
    { label: "Run a tool by hand…", icon: Wrench, divided: true, action: () => (app.runningByHand = true) },
  ]);

  const choices = $derived([
    ...models.map(({ name }) => ({ label: name, checked: name === model?.name, action: () => choose(name) })),
    { label: "Manage models…", divided: true, action: () => app.go("settings") },
  ]);

  function choose(name: string) {
    chat.model = name;
    void chat.save();
  }
</script>

<Menu label="Add" items={additions}>
  {#snippet trigger(button)}<IconButton label="Add to message" icon={Plus} {...button} />{/snippet}
</Menu>
<Button variant="ghost" small icon={SlidersHorizontal} onclick={() => (dialog = "tools")}>
  {chat.off.length ? "Some tools off" : "Tools"}
</Button>
{#if model}
  <Menu label="Models" items={choices}>
    {#snippet trigger(button)}
      <Button variant="ghost" small aria-label="Model: {model.name}" {...button}>
        <span class="truncate">{model.name}</span><ChevronDown size={13} />
      </Button>
    {/snippet}
  </Menu>
  {#if usesPlan(model)}<UsingPlan />{/if}
{/if}

{#if dialog === "tools"}
  {#await import("./ToolSwitches.svelte") then { default: ToolSwitches }}<ToolSwitches {chat} onclose={close} />{/await}
{:else if dialog === "resource"}
  {#await import("./ResourceDialog.svelte") then { default: ResourceDialog }}<ResourceDialog
      {chat}
      onclose={close}
    />{/await}
{/if}

<style>
  span {
    max-width: 18vw;
  }
</style>
