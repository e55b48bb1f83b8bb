<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import File from "@lucide/svelte/icons/file";
  import Link from "@lucide/svelte/icons/link";
  import type { result } from "../backend/api";
  import { backend } from "../backend/backend";
  import { destination } from "../markdown/lex";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import { bytes } from "../ui/format";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import { saveAs } from "../ui/save";
  import { Task } from "../ui/task.svelte";
  import TextBlock from "../ui/TextBlock.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import CallCard from "./CallCard.svelte";
  import { fileName } from "./fileName";

  /** `index` is the block's place in the result of the call. */
  let { block, call, index, server }: { block: result.Block; call: string; index: number; server: string } = $props();
  const { kind, text, data, mime = "", uri = "", name } = $derived(block);
  const { address } = $derived(destination(uri));
  const media = $derived(data && /^(image|audio)\/[\w.+-]+$/.exec(mime)?.[1]);
  const source = $derived(`data:${mime};base64,${data}`);
  const task = new Task();
  let read = $state<result.Card>();

  const isFile = $derived(kind === "resource" || kind === "image" || kind === "audio");
  const save = () => task.run(() => saveAs(fileName(block), (path) => backend.SaveBlock(call, index, path)));

  async function follow() {
    read = await task.run(() => backend.ReadResource(server, uri));
  }
</script>

<div class="stack tight">
  {#if uri || isFile}
    <div class="row small">
      {#if isFile}<File size={14} />{:else}<Link size={14} />{/if}
      <span class="grow">
        <Verbatim text={isFile ? fileName(block) : (name ?? "")} /> <span class="muted"><Verbatim text={uri} /></span>
      </span>
      {#if kind === "link" && address}<Button small onclick={() => (app.link = address)}>Open…</Button>{/if}
      {#if kind === "link" && !read}<Button small busy={task.busy} onclick={follow}>Read</Button>{/if}
      {#if isFile}<Button small icon={Download} aria-label="Save {fileName(block)}" onclick={save}>Save…</Button>{/if}
    </div>
  {/if}
  {#if media === "image"}
    <img src={source} alt={name || `A picture from ${server}`} />
  {:else if media === "audio"}
    <audio controls preload="none" src={source} aria-label={name || `A sound from ${server}`}></audio>
  {:else if data}
    <p class="muted small">{bytes(data.length * 0.75)} of {mime || "data"}, which cannot be shown here.</p>
  {/if}
  {#if text}<TextBlock label={kind === "json" ? "Structured result" : "Result"} {text} />{/if}
  <ProblemNotice problem={task.problem} />
  {#if read}<CallCard call={read} open />{/if}
</div>

<style>
  img {
    align-self: flex-start;
    max-width: 100%;
    max-height: 360px;
    border: 1px solid var(--line);
    border-radius: var(--radius-sm);
  }
</style>
