<!-- @component A button that answers a question. A click or a key meant for something else must never press it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "../ui/Button.svelte";

  interface Props {
    /** It gives consent, so Enter does not press it. */
    approves?: boolean;
    /** Stands for what is being answered. The button waits again whenever this changes. */
    about: string;
    disabled?: boolean;
    onanswer: () => void;
    children: Snippet;
  }

  let { approves, about, disabled, onanswer, children }: Props = $props();

  const armingMs = 600;
  let armed = $state(false);
  /** The click that raises the window is not aimed at this button either. */
  let raised = $state(0);
  const occasion = $derived(`${raised} ${about}`);

  $effect(() => {
    void occasion;
    armed = false;
    const timer = setTimeout(() => (armed = true), armingMs);
    return () => clearTimeout(timer);
  });
</script>

<svelte:window onfocus={() => raised++} />

<Button
  variant={approves ? "primary" : "secondary"}
  disabled={disabled || !armed}
  onkeydown={(event) => approves && event.key === "Enter" && event.preventDefault()}
  onclick={onanswer}
>
  {@render children()}
</Button>
