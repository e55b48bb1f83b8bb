<!-- @component Takes one more site for a server. -->
<script lang="ts">
  import Button from "../ui/Button.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import TextField from "../ui/TextField.svelte";

  let { onadd }: { onadd: (site: string) => Promise<unknown> } = $props();
  const task = new Task();
  let text = $state("");

  async function add() {
    if (!text.trim() || task.busy) return;
    await task.run(() => onadd(text.trim()));
    if (!task.problem) text = "";
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    void add();
  }
</script>

<div class="row">
  <div class="grow">
    <TextField
      label="Site to allow"
      hideLabel
      placeholder="example.com, or localhost:5432"
      bind:value={text}
      {onkeydown}
    />
  </div>
  <Button disabled={!text.trim()} onclick={add}>Allow the site</Button>
</div>
<ProblemNotice problem={task.problem} />
