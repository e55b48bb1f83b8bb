<!-- @component A setting that a server asks for before it can be added. -->
<script lang="ts">
  import type { importer } from "../../backend/api";
  import { backend } from "../../backend/backend";
  import Button from "../../ui/Button.svelte";
  import Field from "../../ui/Field.svelte";

  let { input, value = $bindable() }: { input: importer.Input; value?: string } = $props();
  const { label, help, kind, secret, required, multiple } = $derived(input);

  async function pick() {
    const path = await (kind === "folder" ? backend.PickFolder() : backend.PickFile("Choose a file"));
    if (path) value = multiple && value ? `${value.trimEnd()}\n${path}` : path;
  }
</script>

<Field label={required ? label : `${label} (optional)`} hint={help}>
  {#snippet children(control)}
    <div class="row">
      {#if multiple && !secret}
        <textarea class="input" rows="2" placeholder="One on each line" {required} bind:value {...control}></textarea>
      {:else}
        <input
          class="input"
          type={secret ? "password" : "text"}
          autocomplete="off"
          {required}
          bind:value
          {...control}
        />
      {/if}
      {#if kind !== "text"}<Button aria-label="Choose {label}" onclick={pick}>Choose…</Button>{/if}
    </div>
  {/snippet}
</Field>
