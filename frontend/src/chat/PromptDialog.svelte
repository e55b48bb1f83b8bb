<script lang="ts">
  import type { ReviewedItem } from "../backend/api";
  import { backend } from "../backend/backend";
  import Confirm from "../ui/Confirm.svelte";
  import TextField from "../ui/TextField.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { fromCall } from "./attachments";
  import type { Chat } from "./chat.svelte";

  let { chat, prompt, onclose }: { chat: Chat; prompt: ReviewedItem; onclose: () => void } = $props();
  const values = $state<string[]>([]);

  async function attach() {
    const given = (prompt.arguments ?? []).flatMap(({ name }, index) => (values[index] ? [[name, values[index]]] : []));
    const call = await backend.GetPrompt(prompt.server, prompt.name, Object.fromEntries(given));
    chat.attach({ ...fromCall(`/${prompt.name}`, call), prompt: true });
    chat.draft = "";
  }
</script>

<Confirm title="/{prompt.name}" action="Attach prompt" onconfirm={attach} {onclose}>
  <p class="muted"><Verbatim text={prompt.description || `A prompt from ${prompt.server}.`} /></p>
  {#each prompt.arguments ?? [] as { name, description, required }, index (index)}
    <TextField
      label={required ? name : `${name} (optional)`}
      hint={description}
      {required}
      autofocus={index === 0}
      bind:value={values[index]}
    />
  {/each}
</Confirm>
