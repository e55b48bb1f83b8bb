<!-- @component Shows all that accepting a skill or an AGENTS.md would pin, and what has changed since it last was. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { skills } from "../backend/api";
  import { backend } from "../backend/backend";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Disclosure from "../ui/Disclosure.svelte";
  import Facts from "../ui/Facts.svelte";
  import { baseName, count } from "../ui/format";
  import Notice from "../ui/Notice.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Spinner from "../ui/Spinner.svelte";
  import { Task } from "../ui/task.svelte";
  import { toast } from "../ui/toast.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import FileList from "./FileList.svelte";

  interface Props {
    server?: string;
    source: string;
    onaccepted?: () => void;
    onclose: () => void;
  }

  let { server = "", source, onaccepted, onclose }: Props = $props();
  const [reading, accepting] = [new Task(), new Task()];
  let review = $state.raw<skills.Review>();
  untrack(() => void reading.run(async () => (review = await backend.ReviewSkill(server, source))));

  const title = $derived(
    !review ? "Review" : review.root ? `AGENTS.md in ${baseName(review.root)}` : `The skill “${review.name}”`,
  );
  const pending = $derived(!!review && !review.problem && review.change !== "unchanged");
  const news = $derived(review?.files.filter(({ change }) => !pending || change !== "unchanged") ?? []);
  const rest = $derived(review?.files.filter((file) => !news.includes(file)) ?? []);
  const scripts = $derived(review?.files.filter(({ script, change }) => script && change !== "removed").length ?? 0);
  const warned = $derived(news.filter(({ warnings }) => warnings?.length).length);

  const accept = ({ source, fingerprint, root, name }: skills.Review) =>
    accepting.run(async () => {
      await backend.AcceptSkill(source, fingerprint);
      toast(root ? "The model now reads these instructions." : `The model can now use ${name}.`);
      const [accepted, close] = [onaccepted, onclose];
      accepted?.();
      close();
    });
</script>

<Dialog {title} size="large" height={680} {onclose}>
  {#if review}
    <ProblemNotice problem={review.problem} />
    {#if review.change === "changed"}
      <Notice tone="warn" title="It has changed since you reviewed it">
        <p>The model does not get it until you accept the change.</p>
      </Notice>
    {/if}
    {#if review.description}<p><Verbatim text={review.description} /></p>{/if}
    <Facts facts={{ Server: review.server, From: review.source }} />
    <div class="stack tight muted small">
      {#if review.root}
        <p>Once accepted, the model reads this in every conversation of the workspace. It cannot allow anything.</p>
      {:else}
        <p>
          Once accepted, the model may follow it and run its commands{scripts
            ? ` and ${count(scripts, "script")}`
            : ""}, with no more access than it has now.
        </p>
      {/if}
      {#each review.remarks ?? [] as remark, index (index)}<p>{remark}</p>{/each}
    </div>
    {#if warned > 0 && news.length > 1}
      <Notice tone="warn">
        <p>{count(warned, "file has", "files have")} a warning, and {warned === 1 ? "comes" : "come"} first.</p>
      </Notice>
    {/if}
    <FileList label="Files" files={news} compared={review.change === "changed"} />
    {#if rest.length}
      <Disclosure label="{count(rest.length, 'file')} unchanged">
        <FileList label="Unchanged" files={rest} />
      </Disclosure>
    {/if}
    {#if review.leftOut?.length}
      <Disclosure label="{review.leftOut.length} left out" open={review.leftOut.length < 4}>
        {#each review.leftOut as sentence, index (index)}<p class="muted small"><Verbatim text={sentence} /></p>{/each}
      </Disclosure>
    {/if}
  {:else if reading.problem}
    <ProblemNotice problem={reading.problem} />
  {:else}
    <p class="row muted" role="status"><Spinner /> Reading it…</p>
  {/if}
  {#snippet footer()}
    {#if accepting.problem}<div class="grow"><ProblemNotice problem={accepting.problem} /></div>{/if}
    <Button onclick={onclose}>{pending ? "Not now" : "Close"}</Button>
    {#if review && pending}
      {const shown = $derived(review)}
      <Button variant="primary" busy={accepting.busy} onclick={() => accept(shown)}>
        {review.change === "changed" ? "Accept the change" : "Accept"}
      </Button>
    {/if}
  {/snippet}
</Dialog>
