<!-- @component The other way through first run: the model stays in an app that the user already has. -->
<script lang="ts">
  import AppList from "../apps/AppList.svelte";
  import Button from "../ui/Button.svelte";

  let { onback, ondone }: { onback: () => void; ondone: () => void } = $props();
</script>

<div class="stack">
  <div class="stack tight">
    <h2 tabindex="-1" {@attach (heading) => heading.focus()}>Connect an app</h2>
    <p class="muted">You go on asking there, with no API key. Assent checks what it does, and asks you here.</p>
  </div>
  <AppList />
  <div class="row wrap">
    <div class="grow"><Button onclick={onback}>Back</Button></div>
    <Button variant="primary" onclick={ondone}>Done</Button>
  </div>
</div>

<style>
  h2 {
    font-size: var(--text-xl);
    letter-spacing: -0.015em;
  }
</style>
