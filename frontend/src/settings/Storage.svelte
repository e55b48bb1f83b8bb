<script lang="ts">
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import Badge from "../ui/Badge.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import CopyButton from "../ui/CopyButton.svelte";
  import { bytes, count } from "../ui/format";
  import { Latest } from "../ui/latest.svelte";
  import Section from "../ui/Section.svelte";
  import Select from "../ui/Select.svelte";
  import Setting from "./Setting.svelte";

  const { dataFolder, settings } = $derived(app.overview);
  const keychain = new Latest<boolean>();
  void keychain.take(backend.Keychain());
  const keys = $derived.by(() => {
    if (keychain.problem) return `${keychain.problem.cause} ${keychain.problem.remedy ?? ""}`;
    if (keychain.busy) return "Asking the keychain…";
    return keychain.value
      ? "Kept in this computer’s keychain."
      : "No keychain was found, so they are kept in a file that only your account can read.";
  });
  const kept = $derived(settings.retentionDays ?? 0);
  const periods = $derived(
    [...new Set([0, 365, 90, 30, 7, kept])].map((value) => ({
      value,
      label: value ? count(value, "day") : "For ever",
    })),
  );
  const undo = live(backend.UndoUsage);
  const used = $derived(undo.value && `${bytes(undo.value.bytes)} of ${bytes(undo.value.capBytes)} used.`);
  /** A shorter period erases, so it waits here for the user's word. */
  let shorter = $state(0);
  let cleaning = $state(false);

  function keep(days: number) {
    if (days && (!kept || days < kept)) shorter = days;
    else void app.saveSettings({ retentionDays: days });
  }

  async function cleanUp() {
    await backend.CleanUpUndo();
    await undo.take(backend.UndoUsage());
  }
</script>

<Section title="Your data" description="To move it to another computer, run “assent backup” in a terminal.">
  <div class="list">
    <Setting name="Keys and sign-ins" detail={keys}>
      {#if keychain.value !== undefined}
        <Badge tone={keychain.value ? "ok" : "warn"}>{keychain.value ? "Keychain" : "Private file"}</Badge>
      {/if}
    </Setting>
    <Setting name="Keep the content of History" detail="After that, a record keeps only its outline.">
      <Select
        label="Keep the content of History"
        hideLabel
        options={periods}
        bind:value={() => shorter || kept, keep}
      />
    </Setting>
    <Setting name="Copies for Undo" detail={undo.problem?.cause ?? used}>
      <Button small disabled={!undo.value?.bytes} onclick={() => (cleaning = true)}>Clean up…</Button>
    </Setting>
    <Setting name="Data folder" detail={dataFolder}><CopyButton text={dataFolder} label="Copy the path" /></Setting>
  </div>
</Section>

{#if shorter}
  <Confirm
    title="Keep only {count(shorter, 'day')}?"
    action="Erase older content"
    danger
    onconfirm={() => app.saveSettings({ retentionDays: shorter })}
    onclose={() => (shorter = 0)}
  >
    <p>The arguments and results of older records are erased for good, now and from now on, in every workspace.</p>
  </Confirm>
{:else if cleaning}
  <Confirm title="Delete the copies?" action="Delete" danger onconfirm={cleanUp} onclose={() => (cleaning = false)}>
    <p>Changes made so far can then no longer be undone. Your own files stay as they are.</p>
  </Confirm>
{/if}
