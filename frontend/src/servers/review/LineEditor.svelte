<!-- @component How Assent will treat a tool: its class, what its arguments mean, and whether it may be sent twice. -->
<script lang="ts">
  import type { catalog, policy } from "../../backend/api";
  import { classes } from "../../ui/classes";
  import Disclosure from "../../ui/Disclosure.svelte";
  import Select from "../../ui/Select.svelte";
  import Switch from "../../ui/Switch.svelte";
  import TextBlock from "../../ui/TextBlock.svelte";
  import type { Option } from "../../ui/types";
  import Verbatim from "../../ui/Verbatim.svelte";
  import Flags from "./Flags.svelte";
  import { above, handling, risks, withClass } from "./groups";

  interface Props {
    line: catalog.Line;
    choice: catalog.Pick;
    /** The server runs on this computer. */
    local?: boolean;
    onchange: (change: Partial<catalog.Pick>) => void;
  }

  let { line, choice, local, onchange }: Props = $props();
  const suggested = $derived(line.suggested ?? line.class);
  const parameters = $derived(line.parameters ?? []);
  const opens = $derived((line.opens ?? []).filter((name) => choice.roles?.[name] === "site"));
  const options = $derived(
    risks.map((value) => ({ value, label: classes[value].meaning + (value === suggested ? " (suggested)" : "") })),
  );
  const isRead = (risk: policy.Class) => risk === "read_only" || risk === "sensitive_read";
  const alwaysSafe = $derived(isRead(suggested) && isRead(choice.class));

  const roles: Option<policy.Role | "">[] = [
    { value: "", label: "Nothing special" },
    { value: "path", label: "A file or folder" },
    { value: "site", label: "A site to visit" },
    { value: "recipient", label: "A recipient" },
    { value: "private", label: "Private: hide it in records" },
    { value: "idempotency_key", label: "An idempotency key" },
  ];

  function assign(parameter: string, role: policy.Role | "") {
    const others = Object.entries(choice.roles ?? {}).filter(([name]) => name !== parameter);
    onchange({ roles: Object.fromEntries(role ? [...others, [parameter, role]] : others) });
  }
</script>

{#if line.kind === "tool"}
  <Select label="What it does" {options} value={choice.class} onchange={(risk) => onchange(withClass(choice, risk))} />
  <p class="muted small"><Verbatim text="{line.reason ?? ''} {handling[choice.class]}" /></p>
  {#if opens.length && above("external_communication", choice.class)}
    <p class="muted small">A call with <Verbatim mono text={opens.join(", ")} /> counts as contacting that site.</p>
  {/if}
  {#if line.savesTo?.length}
    <p class="muted small">A call with <Verbatim mono text={line.savesTo.join(", ")} /> counts as writing that file.</p>
  {/if}
  {#if above(suggested, choice.class)}
    <Flags flags={["This is less careful than Assent suggests. History will record the change."]} />
  {/if}
  {#if choice.class === "external_communication" || (line.inPage && isRead(choice.class))}
    <Switch
      label="Only works in the open page"
      hint="It clicks, types or looks in a browser, so allowing a site for a conversation covers it."
      checked={choice.inPage}
      onchange={(inPage) => onchange({ inPage })}
    />
  {/if}
  {#if choice.class === "external_communication"}
    <Switch
      label="Only visits sites"
      hint="It fetches an address and sends nothing else, so you can allow one site for a conversation."
      checked={choice.visitOnly}
      onchange={(visitOnly) => onchange({ visitOnly })}
    />
  {:else if (choice.class === "irreversible_write" || choice.class === "reversible_write") && local}
    <Switch
      label="Only changes files"
      hint="While the server is confined and has no sites, Undo then covers it, and you can make a rule for it."
      checked={choice.fileWrite}
      onchange={(fileWrite) => onchange({ fileWrite })}
    />
  {/if}
  <Switch
    label="Safe to repeat"
    hint="If the connection drops, Assent may send the call again without asking."
    checked={choice.repeatable || alwaysSafe}
    disabled={alwaysSafe}
    onchange={(repeatable) => onchange({ repeatable })}
  />
  {#if parameters.length}
    <Disclosure label="What its arguments mean">
      <div class="roles">
        {#each parameters as parameter, index (index)}
          <Verbatim mono text={parameter} />
          <Select
            label="Meaning of {parameter}"
            hideLabel
            options={roles}
            value={choice.roles?.[parameter] ?? ""}
            onchange={(role) => assign(parameter, role)}
          />
        {/each}
      </div>
    </Disclosure>
  {/if}
{/if}
{#if line.raw}<Disclosure label="Whole definition"><TextBlock label="Definition" text={line.raw} /></Disclosure>{/if}

<style>
  .roles {
    display: grid;
    grid-template-columns: minmax(0, 1fr) minmax(0, 1fr);
    gap: 6px 12px;
    align-items: center;
  }
</style>
