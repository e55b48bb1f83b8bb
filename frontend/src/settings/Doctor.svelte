<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import type { Check as Finding } from "../backend/api";
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import { count } from "../ui/format";
  import Item from "../ui/Item.svelte";
  import { Latest } from "../ui/latest.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Section from "../ui/Section.svelte";
  import Verbatim from "../ui/Verbatim.svelte";

  const checks = new Latest<Finding[]>();
  const failed = $derived(checks.value?.filter(({ problem }) => problem).length);
</script>

<Section title="Check-up" description="Tries your models and servers, the sandbox, the keychain and the history.">
  {#snippet actions()}
    <Button small busy={checks.busy} onclick={() => checks.take(backend.Doctor())}>Run the checks</Button>
  {/snippet}
  <ProblemNotice problem={checks.problem} />
  {#if checks.value}
    <p role="status" {@attach (line) => line.scrollIntoView()}>
      {failed ? `${count(failed, "thing needs", "things need")} your attention.` : "All is well."}
    </p>
    <ul class="list" aria-label="Checks">
      {#each checks.value as { name, detail, problem }, index (index)}
        <li>
          <Item icon={problem ? CircleAlert : Check} tone={problem ? "danger" : "ok"} title={name}>
            <Verbatim text={problem ? `${problem.cause} ${problem.remedy ?? ""}` : (detail ?? "Working.")} />
          </Item>
        </li>
      {/each}
    </ul>
  {/if}
</Section>
