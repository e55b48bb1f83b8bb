<!-- @component The model's plan. That a task is done is the model's own word. -->
<script lang="ts">
  import Circle from "@lucide/svelte/icons/circle";
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import type * as api from "../backend/api";
  import Disclosure from "../ui/Disclosure.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { tasks }: { tasks: api.chat.ChecklistItem[] } = $props();
  const done = $derived(tasks.filter((task) => task.done).length);
</script>

<div role="group" aria-label="Checklist">
  <Disclosure label="The model’s checklist: {done} of {tasks.length} done" open>
    <ul class="plain small">
      {#each tasks as task, index (index)}
        <li class={{ muted: task.done }}>
          <span role="img" aria-label={task.done ? "Done" : "To do"} class={{ done: task.done }}>
            {#if task.done}<CircleCheck size={14} />{:else}<Circle size={14} />{/if}
          </span>
          <Verbatim text={task.text} />
        </li>
      {/each}
    </ul>
  </Disclosure>
</div>

<style>
  ul {
    max-height: 20vh;
    overflow: auto;
  }
  li {
    display: flex;
    gap: 7px;
    padding: 1px 0 1px 2px;
  }
  span {
    flex: none;
    padding-top: 2px;
    color: var(--muted);
  }
  .done {
    color: var(--ok);
  }
</style>
