<script lang="ts">
  import type { policy } from "../backend/api";
  import Checkbox from "../ui/Checkbox.svelte";
  import Select from "../ui/Select.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import TextField from "../ui/TextField.svelte";
  import type { Form } from "./form.svelte";
  import PathField from "./PathField.svelte";

  let { form, roles = {} }: { form: Form; roles?: policy.Roles } = $props();
  const placeholders: Record<string, string> = { lines: "One on each line", json: "JSON" };
</script>

{#each form.fields as field (field.input.name)}
  {const { kind, hint, options, required } = $derived(field.input)}
  {const label = $derived(field.input.label + (required ? "" : " (optional)"))}
  {const value = $derived(field.values[0] ?? "")}
  {const set = (text = "") => (field.values = [text])}
  {#if kind === "choice"}
    <Select
      {label}
      {hint}
      options={[{ value: "", label: required ? "Choose…" : "Not set" }, ...options]}
      bind:value={() => value, set}
    />
  {:else if kind === "choices"}
    <fieldset class="stack tight">
      <legend>{label}</legend>
      {#each options as option (option.value)}
        <Checkbox
          checked={field.values.includes(option.value)}
          onchange={(on) =>
            (field.values = on ? [...field.values, option.value] : field.values.filter((v) => v !== option.value))}
        >
          {option.label}
        </Checkbox>
      {/each}
      {#if hint}<p class="muted small">{hint}</p>{/if}
    </fieldset>
  {:else if kind === "text" && roles[field.input.name] === "path"}
    <PathField {label} {hint} bind:value={() => value, set} />
  {:else if kind === "number"}
    <TextField {label} {hint} inputmode="decimal" bind:value={() => value, set} />
  {:else}
    <TextArea
      {label}
      {hint}
      mono={kind === "json"}
      placeholder={placeholders[kind]}
      rows={Math.min(10, Math.max(kind === "text" ? 1 : 3, value.split("\n").length))}
      bind:value={() => value, set}
    />
  {/if}
{/each}

<style>
  legend {
    margin-bottom: 4px;
    padding: 0;
    font-weight: 500;
  }
</style>
