<!-- @component A Mermaid diagram, drawn in an isolated frame once it comes into sight. Until then, its text shows. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { wasFrozen } from "../state/frozen";
  import Button from "../ui/Button.svelte";
  import CopyButton from "../ui/CopyButton.svelte";
  import Frame from "./Frame.svelte";
  import { canShowFrames, currentTheme, whenInSight } from "./frames.svelte";

  let { text, children }: { text: string; children: Snippet } = $props();
  const tallest = 4000;
  let started = $state(false);
  let ready = $state.raw<Window>();
  let height = $state(0);
  let failure = $state("");
  let asText = $state(false);
  const drawn = $derived(height > 0 && !failure);

  async function start() {
    if (await canShowFrames()) started = true;
    else failure = "Diagrams are not drawn on this system.";
  }

  function connect(frame: Window) {
    function hear({ source, data }: MessageEvent) {
      if (source !== frame) return;
      if (data?.ready) ready = frame;
      else if (Number.isFinite(data?.height)) height = Math.min(data.height, tallest);
      else failure = `This diagram cannot be drawn. ${String(data?.error).split("\n")[0]?.slice(0, 120)}`;
    }
    addEventListener("message", hear);
    return () => removeEventListener("message", hear);
  }

  $effect(() => {
    if (!ready) return;
    ready.postMessage({ text, theme: currentTheme(), font: getComputedStyle(document.body).fontFamily }, "*");
  });
</script>

<div class="code" {@attach !wasFrozen && whenInSight(start)}>
  <div class="row">
    <span class="grow muted truncate" title={failure}>{failure || "Diagram"}</span>
    {#if drawn}
      <Button small variant="ghost" onclick={() => (asText = !asText)}>{asText ? "Show diagram" : "Show text"}</Button>
    {:else if wasFrozen && !started && !failure}
      <Button small variant="ghost" onclick={start}>Show diagram</Button>
    {/if}
    <CopyButton {text} label="Copy the diagram’s text" />
  </div>
  {#if started && !failure}
    <!-- Mermaid measures its labels, so the frame is laid out even while it is hidden. -->
    <div class={{ hidden: !drawn || asText }}>
      <Frame
        name="diagram"
        title="Diagram"
        {height}
        {connect}
        onleave={(what) => (failure = `This diagram ${what}, so Assent closed it.`)}
      />
    </div>
  {/if}
  {#if !drawn || asText}{@render children()}{/if}
</div>

<style>
  .hidden {
    height: 0;
    overflow: hidden;
    visibility: hidden;
  }
</style>
