<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import Plus from "@lucide/svelte/icons/plus";
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import Star from "@lucide/svelte/icons/star";
  import Trash from "@lucide/svelte/icons/trash";
  import type { store } from "../backend/api";
  import { backend } from "../backend/backend";
  import { usesPlan } from "../models/chatgpt";
  import ChatGPTAccounts from "../models/ChatGPTAccounts.svelte";
  import ModelDialog from "../models/ModelDialog.svelte";
  import { app } from "../state/app.svelte";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import Item from "../ui/Item.svelte";
  import Menu from "../ui/Menu.svelte";
  import Section from "../ui/Section.svelte";
  import type { MenuItem } from "../ui/types";
  import Verbatim from "../ui/Verbatim.svelte";

  const { models } = $derived(app.overview);
  let editing = $state.raw<store.Model>();
  let removing = $state("");

  function menu(model: store.Model): MenuItem[] {
    const prefer = { label: "Make it the default", icon: Star, action: () => backend.SetDefaultModel(model.name) };
    return [
      { label: "Edit or test…", icon: Pencil, action: () => (editing = model) },
      ...(model === models[0] ? [] : [prefer]),
      { label: "Remove…", icon: Trash, danger: true, divided: true, action: () => (removing = model.name) },
    ];
  }
</script>

<Section title="Models" description="A model sees your messages, and what tools return to it.">
  {#snippet actions()}<Button small icon={Plus} onclick={() => (app.addingModel = true)}>Add a model…</Button>{/snippet}
  <ul class="list">
    {#each models as model, index (model.name)}
      <li>
        <Item icon={Sparkles} title={model.name} onopen={() => (editing = model)}>
          <Verbatim text="{model.id} · {usesPlan(model) ? 'ChatGPT plan' : model.url}" />
          {#snippet end()}
            {#if index === 0}<Badge tone="accent">Default</Badge>{/if}
            <Menu label="Actions for {model.name}" items={menu(model)} />
          {/snippet}
        </Item>
      </li>
    {:else}
      <li class="muted">No model yet. You need one to chat; without one, you can still run tools by hand.</li>
    {/each}
  </ul>
</Section>
<ChatGPTAccounts />

{#if editing}<ModelDialog model={editing} onclose={() => (editing = undefined)} />{/if}
{#if removing}
  <Confirm
    title="Remove “{removing}”?"
    action="Remove"
    danger
    onconfirm={() => backend.RemoveModel(removing)}
    onclose={() => (removing = "")}
  >
    <p>
      {usesPlan(models.find(({ name }) => name === removing))
        ? "You stay signed in to ChatGPT."
        : "Its key is deleted from this computer."}
      Your conversations stay.
    </p>
  </Confirm>
{/if}
