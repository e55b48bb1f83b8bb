<script lang="ts">
  import { app } from "../state/app.svelte";
  import { seconds } from "../ui/format";
  import Page from "../ui/Page.svelte";
  import Section from "../ui/Section.svelte";
  import Select from "../ui/Select.svelte";
  import Budget from "./Budget.svelte";
  import Doctor from "./Doctor.svelte";
  import Instructions from "./Instructions.svelte";
  import Models from "./Models.svelte";
  import Notes from "./Notes.svelte";
  import Setting from "./Setting.svelte";
  import Storage from "./Storage.svelte";

  const { settings, version } = $derived(app.overview);
  const longest = 300;
  const wait = $derived(settings.questionSeconds || longest);
  const waits = $derived([...new Set([longest, 120, 60, 30, wait])].map((value) => ({ value, label: seconds(value) })));
  const themes = [
    { value: "", label: "Follow the system" },
    { value: "light", label: "Light" },
    { value: "dark", label: "Dark" },
  ];
</script>

<Page title="Settings">
  <div class="stack sections">
    <Models />
    <Instructions />
    <Notes />
    <Budget />
    <Section title="General">
      <div class="list">
        <Setting name="Theme">
          <Select
            label="Theme"
            hideLabel
            options={themes}
            bind:value={() => settings.theme ?? "", (theme) => app.saveSettings({ theme })}
          />
        </Setting>
        <Setting name="Time to answer" detail="An approval then expires, and nothing is done.">
          <Select
            label="Time to answer"
            hideLabel
            options={waits}
            bind:value={() => wait, (questionSeconds) => app.saveSettings({ questionSeconds })}
          />
        </Setting>
      </div>
    </Section>
    <Storage />
    <Doctor />
    <p class="muted small">Assent {version}. It contacts no address that you did not enter or pick.</p>
  </div>
</Page>

<style>
  .sections {
    gap: 26px;
  }
</style>
