<!-- @component The one button that gives consent. A click or a key meant for something else must never press it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "../ui/Button.svelte";

  interface Props {
    disabled?: boolean;
    onapprove: () => void;
    children: Snippet;
  }

  let { disabled, onapprove, children }: Props = $props();

  const armingMs = 600;
  let armed = $state(false);
  /** The click that raises the window is not aimed at this button either. */
  let raised = $state(0);

  $effect(() => {
    void raised;
    armed = false;
    const timer = setTimeout(() => (armed = true), armingMs);
    return () => clearTimeout(timer);
  });
</script>

<svelte:window onfocus={() => raised++} />

<Button
  variant="primary"
  disabled={disabled || !armed}
  onkeydown={(event) => event.key === "Enter" && event.preventDefault()}
  onclick={onapprove}
>
  {@render children()}
</Button>
