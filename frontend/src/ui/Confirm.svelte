<!-- @component Asks before an action, runs it, and closes once it has worked. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "./Button.svelte";
  import Dialog from "./Dialog.svelte";
  import ProblemNotice from "./ProblemNotice.svelte";
  import { Task } from "./task.svelte";

  interface Props {
    title: string;
    /** The verb on the button. */
    action: string;
    danger?: boolean;
    disabled?: boolean;
    size?: "small" | "medium" | "large";
    onconfirm: () => unknown;
    onclose: () => void;
    children: Snippet;
  }

  let { title, action, danger, disabled, size = "small", onconfirm, onclose, children }: Props = $props();
  const task = new Task();

  const confirm = () =>
    task.run(async () => {
      await onconfirm();
      onclose();
    });
</script>

<Dialog {title} {size} {onclose} onsubmit={confirm}>
  {@render children()}
  <ProblemNotice problem={task.problem} />
  {#snippet footer()}
    <Button onclick={onclose}>Cancel</Button>
    <Button type="submit" variant={danger ? "danger" : "primary"} busy={task.busy} {disabled}>{action}</Button>
  {/snippet}
</Dialog>
