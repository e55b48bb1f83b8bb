<!-- @component Says who would keep a folder that the user is removing, and offers to block it. -->
<script lang="ts">
  import type { Root } from "../backend/api";
  import { backend } from "../backend/backend";
  import Checkbox from "../ui/Checkbox.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import { baseName } from "../ui/format";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  let { root, ways, onclose }: { root: Root; ways: string[]; onclose: () => void } = $props();
  const name = $derived(baseName(root.path));
  const rules = backend.Rules();
  let block = $state(true);

  async function remove() {
    const { path, missing } = root;
    const done = `Removed ${name}.`;
    const blocked = (await rules).some(
      (r) => r.block && r.activity === "reading" && !r.ends && r.targets?.includes(path),
    );
    // The block comes first, so that the folder is still listed if it cannot be made.
    if (block && !missing && !blocked) await backend.AddRule({ block: true, kind: "reading", target: path });
    await backend.RemoveRoot(path);
    toast([done, ...(await backend.StillReached(path))].join(" "));
  }
</script>

<Confirm title="Remove {name}?" action="Remove" size="medium" onconfirm={remove} {onclose}>
  <p>Removing it from this list does not close every way to it.</p>
  <ul class="stack">
    {#each ways as sentence, i (i)}<li><Verbatim text={sentence} /></li>{/each}
  </ul>
  {#if !root.missing}
    <Checkbox bind:checked={block}>
      Block reading under <Verbatim text={name} />, until you revoke it in Rules
    </Checkbox>
  {/if}
</Confirm>
