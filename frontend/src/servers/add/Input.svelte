<!-- @component A setting that a server asks for before it can be added. -->
<script lang="ts">
  import type { importer } from "../../backend/api";
  import { backend } from "../../backend/backend";
  import Button from "../../ui/Button.svelte";
  import Field from "../../ui/Field.svelte";
  import Select from "../../ui/Select.svelte";

  let { input, value = $bindable() }: { input: importer.Input; value?: string } = $props();
  const { label, help, kind, secret, required, multiple } = $derived(input);
  const shownLabel = $derived(required ? label : `${label} (optional)`);
  const options = $derived(
    kind === "boolean"
      ? [
          { value: "true", label: "Yes" },
          { value: "false", label: "No" },
        ]
      : [...new Set(input.choices)].filter(Boolean).map((choice) => ({ value: choice, label: choice })),
  );
  // An empty answer stands for the default, so "Not set" is offered only where there is none.
  const unset = $derived(input.default ? [] : [{ value: "", label: required ? "Choose…" : "Not set" }]);

  async function pick(folder: boolean) {
    const path = await (folder ? backend.PickFolder() : backend.PickFile("Choose a file"));
    if (path) value = multiple && value ? `${value.trimEnd()}\n${path}` : path;
  }
</script>

{#if options.length && !multiple}
  <Select
    label={shownLabel}
    hint={help}
    options={[...unset, ...options]}
    bind:value={() => value ?? "", (chosen) => (value = chosen)}
  />
{:else}
  <Field label={shownLabel} hint={help}>
    {#snippet children(control)}
      <div class="row">
        {#if multiple && !secret}
          <textarea class="input" rows="2" placeholder="One on each line" {required} bind:value {...control}></textarea>
        {:else}
          <input
            class="input"
            type={secret ? "password" : "text"}
            inputmode={kind === "number" ? "decimal" : undefined}
            autocomplete="off"
            {required}
            bind:value
            {...control}
          />
        {/if}
        {#if kind === "path"}
          <Button aria-label="Choose a file for {label}" onclick={() => pick(false)}>File…</Button>
          <Button aria-label="Choose a folder for {label}" onclick={() => pick(true)}>Folder…</Button>
        {:else if kind === "folder" || kind === "file"}
          <Button aria-label="Choose {label}" onclick={() => pick(kind === "folder")}>Choose…</Button>
        {/if}
      </div>
    {/snippet}
  </Field>
{/if}
