<script lang="ts">
  import { backend } from "../../backend/backend";
  import Button from "../../ui/Button.svelte";
  import Notice from "../../ui/Notice.svelte";
  import ProblemNotice from "../../ui/ProblemNotice.svelte";
  import { Task } from "../../ui/task.svelte";
  import Verbatim from "../../ui/Verbatim.svelte";
  import type { Review } from "./review.svelte";

  let { review, floating, version }: { review: Review; floating: string; version: string } = $props();
  const task = new Task();

  // The command is then another one, so the user sees it before it runs.
  async function fix() {
    await backend.FixVersion(review.name, version);
    await review.change({});
  }
</script>

<Notice>
  <div class="row">
    <p class="grow small">
      It fetches the newest <Verbatim text={floating} />
      {review.launch.value?.fetches}, so its code can change without your knowing.
    </p>
    <Button small busy={task.busy} onclick={() => task.run(fix)}>
      Stay on <Verbatim text={version.slice(0, 40)} />
    </Button>
  </div>
</Notice>
<ProblemNotice problem={task.problem} />
