<!-- @component Shows the change to an app's configuration, and makes that very change. -->
<script lang="ts">
  import type { OtherApp } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import Checkbox from "../ui/Checkbox.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Diff from "../ui/Diff.svelte";
  import { count } from "../ui/format";
  import { Latest } from "../ui/latest.svelte";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { Task } from "../ui/task.svelte";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { other, connecting, onclose }: { other: OtherApp; connecting: boolean; onclose: () => void } = $props();
  const { id, name } = $derived(other);
  const verb = $derived(connecting ? "Connect" : "Disconnect");
  const task = new Task();
  const planned = new Latest<Awaited<ReturnType<typeof plan>>>();
  const change = $derived(planned.value);
  let move = $state.raw<string[]>([]);

  async function plan(move: string[]) {
    return { move, ...(await (connecting ? backend.PlanConnect(id, move) : backend.PlanDisconnect(id))) };
  }

  $effect(() => void planned.take(plan(move)));

  async function apply() {
    if (!change) return;
    try {
      await (connecting
        ? backend.ConnectApp(id, change.move, change.digest)
        : backend.DisconnectApp(id, change.digest));
    } catch (error) {
      void planned.take(plan(move));
      throw error;
    }
    const moved = change.move.length ? ` Review ${count(change.move.length, "moved server")} under Servers.` : "";
    toast(`${name} is ${connecting ? "connected" : "disconnected"}. Restart it if it is running.${moved}`);
    await app.refresh();
    onclose();
  }
</script>

<Dialog
  title="{verb} {name}?"
  description={connecting
    ? "It gets your reviewed tools, and Assent asks you before they act. Its own tools, such as a shell, stay outside Assent."
    : "Assent takes itself out, and puts back what was there. Your later changes to these files stay."}
  size="large"
  onsubmit={() => task.run(apply)}
  {onclose}
>
  <ProblemNotice problem={task.problem ?? planned.problem} />
  {#if change?.servers.length}
    <div class="stack tight" role="group" aria-label="Servers to move">
      <h3>Move its own servers behind Assent</h3>
      <p class="muted small">A server that you tick is checked by Assent, and works again once you have reviewed it.</p>
      {#each change.servers as { name: server, obstacle, notes = [] } (server)}
        <Checkbox
          disabled={!!obstacle}
          checked={move.includes(server)}
          onchange={(wanted) => (move = wanted ? [...move, server] : move.filter((each) => each !== server))}
        >
          <Verbatim text={server} />
          {#if obstacle || (notes.length && move.includes(server))}
            <span class="muted small"><Verbatim text={obstacle ?? notes.join(" ")} /></span>
          {/if}
        </Checkbox>
      {/each}
    </div>
  {/if}
  {#if change?.notes.length}
    <Notice>
      {#each change.notes as note (note)}<p><Verbatim text={note} /></p>{/each}
    </Notice>
  {/if}
  {#if change?.files.length}
    <div class="stack tight">
      <h3>What changes</h3>
      {#if connecting}<p class="muted small">Comments are kept, and so is a backup beside each file.</p>{/if}
      {#each change.files as { path, diff } (path)}
        <p class="small"><Verbatim text={path} /></p>
        <Diff unified={diff} label="Changes to {path}" />
      {/each}
    </div>
  {:else if change}
    <p class="muted">Nothing needs to change.</p>
  {/if}
  {#snippet footer()}
    <Button onclick={onclose}>Cancel</Button>
    <Button type="submit" variant="primary" busy={task.busy} disabled={change?.move !== move || !change.files.length}>
      {verb}
    </Button>
  {/snippet}
</Dialog>
