<!-- @component Writes a rule in advance. -->
<script lang="ts">
  import type { RuleForm } from "../backend/api";
  import { backend } from "../backend/backend";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Select from "../ui/Select.svelte";
  import TextField from "../ui/TextField.svelte";
  import { toast } from "../ui/toast.svelte";

  interface Props {
    /** Takes the rule in place of the workspace. */
    onmake?: (form: RuleForm) => Promise<void>;
    onclose: () => void;
  }

  let { onmake, onclose }: Props = $props();

  const kinds = live(backend.RuleKinds);
  const offered = live(backend.ReviewedItems);
  const lives = [
    { value: 0, label: "Until you revoke it" },
    { value: 1, label: "A day" },
    { value: 7, label: "A week" },
    { value: 30, label: "30 days" },
  ];
  const fields: Record<string, { label: string; placeholder: string } | undefined> = {
    folder: { label: "Folder", placeholder: "~/Documents/Private" },
    site: { label: "Site", placeholder: "example.com" },
    recipient: { label: "Recipient", placeholder: "name@example.com" },
  };

  let chosen = $state(0);
  let days = $state(0);
  /** What was typed for each kind of target, which a look at another kind of rule does not lose. */
  const typed = $state<Record<string, string>>({ folder: "", site: "", recipient: "" });

  const choices = $derived(
    (kinds.value ?? []).map(({ block, label }, value) => ({ value, label: `${block ? "Block" : "Allow"} ${label}` })),
  );
  const kind = $derived(kinds.value?.[chosen]);
  const field = $derived(kind && fields[kind.takes]);
  const tools = $derived((offered.value ?? []).filter((item) => item.kind === "tool"));
  const servers = $derived([...new Set(tools.map((item) => item.server))]);
  let server = $state("");
  let tool = $state("");
  const names = $derived(tools.filter((item) => item.server === server).map(({ name }) => name));
  const target = $derived(kind && field ? (typed[kind.takes] ?? "").trim() : server);
  const options = (values: string[]) => [
    { value: "", label: "Choose…" },
    ...values.map((value) => ({ value, label: value })),
  ];

  async function pick() {
    typed.folder = (await backend.PickFolder()) || (typed.folder ?? "");
  }

  async function save() {
    if (!kind) return;
    const form = { block: kind.block, kind: kind.name, target, tool, days };
    if (onmake) return onmake(form);
    await backend.AddRule(form);
    toast("Made the rule.");
  }
</script>

<Confirm
  title="New rule"
  action={onmake ? "Add this rule" : "Make this rule"}
  size="medium"
  disabled={!target || (kind?.takes === "tool" && !tool)}
  onconfirm={save}
  {onclose}
>
  <ProblemNotice problem={kinds.problem ?? offered.problem} />
  {#if kind}
    <Select label="Rule" options={choices} hint={kind.meaning} bind:value={chosen} />
    {#if field}
      <div class="row target">
        <div class="grow"><TextField {...field} bind:value={typed[kind.takes]} /></div>
        {#if kind.takes === "folder"}<Button onclick={pick}>Choose…</Button>{/if}
      </div>
    {:else}
      <Select label="Server" options={options(servers)} bind:value={server} onchange={() => (tool = "")} />
      {#if kind.takes === "tool"}<Select
          label="Tool"
          options={options(names)}
          disabled={!server}
          bind:value={tool}
        />{/if}
    {/if}
    <Select label="How long" options={lives} bind:value={days} />
    {#if !kind.block}
      <p class="muted small">
        Assent still asks when it has a warning for you, about files that hold passwords, and about what cannot be
        undone.
      </p>
    {/if}
  {/if}
</Confirm>

<style>
  .target {
    align-items: flex-end;
  }
</style>
