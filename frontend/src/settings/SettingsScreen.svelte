<script lang="ts">
  import { app } from "../shell/app.svelte";
  import Page from "../ui/Page.svelte";
  import Section from "../ui/Section.svelte";
  import Select from "../ui/Select.svelte";
  import Doctor from "./Doctor.svelte";
  import Instructions from "./Instructions.svelte";
  import Models from "./Models.svelte";
  import Setting from "./Setting.svelte";
  import Storage from "./Storage.svelte";

  const { settings, version } = $derived(app.overview);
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
    <Section title="Appearance">
      <div class="list">
        <Setting name="Theme">
          <Select
            label="Theme"
            hideLabel
            options={themes}
            value={settings.theme ?? ""}
            onchange={(theme) => app.saveSettings({ theme })}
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
