<!-- @component A call's result in its server's own view, under a bar that the view cannot draw on. -->
<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import { onDestroy, untrack } from "svelte";
  import type * as api from "../backend/api";
  import { backend } from "../backend/backend";
  import { problemOf, type Problem } from "../backend/problem";
  import { app } from "../state/app.svelte";
  import Button from "../ui/Button.svelte";
  import Spinner from "../ui/Spinner.svelte";
  import Verbatim from "../ui/Verbatim.svelte";
  import { Allowance, callsAtATime } from "./allowance.svelte";
  import type { Connection, connectView } from "./bridge";
  import Frame from "./Frame.svelte";
  import { canShowFrames, currentTheme, whenInSight } from "./frames.svelte";

  interface Props {
    call: api.result.Card;
    /** The user has approved a message from the view. */
    onmessage: (message: api.chat.Attachment) => void;
    /** Puts what the view says of its state into the next message, in place of what it said before. */
    oncontext: (now?: api.chat.Attachment, before?: api.chat.Attachment) => void;
    /** This system cannot show the view, so the result should show as text. */
    onunsupported: () => void;
  }

  let { call, onmessage, oncontext, onunsupported }: Props = $props();
  const [lowest, tallest] = [48, 640];
  let opened = $state.raw<{ view: api.OpenedView; connectView: typeof connectView }>();
  let connection = $state.raw<Connection>();
  let opening = $state(false);
  let ready = $state(false);
  let unsupported = $state(false);
  let problem = $state.raw<Problem>();
  let mayAsk = $state(true);
  let allowance = $state.raw(new Allowance());
  let height = $state(240);
  let context: api.chat.Attachment | undefined;
  let gone = false;

  // A view from before this launch waits for a click: it would start its server, and may be what froze the window.
  const recent = $derived(Date.parse(call.view?.ended ?? "") >= performance.timeOrigin);
  const needsReview = $derived(
    app.overview.servers.some(({ name, state }) => name === call.server && state !== "ready"),
  );

  async function show() {
    if (opening || opened) return;
    [opening, problem] = [true, undefined];
    try {
      if ((unsupported = !(await canShowFrames()))) return onunsupported();
      const code = import("./bridge");
      const view = await backend.OpenView(call.id);
      opened = { view, connectView: (await code).connectView };
      if (gone) close();
    } catch (error) {
      problem = problemOf(error);
    } finally {
      opening = false;
    }
  }

  function close(why?: Problem) {
    if (opened) void backend.CloseView(opened.view.id);
    [opened, ready, mayAsk, problem] = [undefined, false, true, why];
    allowance = new Allowance();
  }

  onDestroy(() => {
    gone = true;
    close();
  });

  function tellModel(text: string) {
    const before = context;
    const data = btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
    context = text ? { name: `What the view of ${call.server} shows`, data } : undefined;
    oncontext(context, before);
  }

  function connect(frame: Window) {
    const made = opened?.connectView(frame, opened.view, currentTheme(), {
      get mayAsk() {
        return mayAsk;
      },
      tallest,
      beforeCall: () => allowance.take(),
      ondenied: () => (mayAsk = false),
      onready: () => (ready = true),
      onresize: (wanted) => (height = Math.min(Math.max(Math.ceil(wanted), lowest), tallest)),
      onmessage: (id, text) =>
        onmessage({ name: `From the view of ${call.server}: ${text.slice(0, 200)}`, call: id, prompt: true }),
      oncontext: tellModel,
    });
    connection = made;
    return () => made?.close();
  }

  $effect(() => {
    if (ready) connection?.showTheme(currentTheme());
  });

  // A frame keeps the sites that it was loaded with, so taking one away must close it.
  $effect(() => {
    void app.revisions.overview;
    const id = untrack(() => opened?.view.id);
    if (id) backend.CheckView(id).catch((error) => opened?.view.id === id && close(problemOf(error)));
  });
</script>

<section
  aria-label="View of {call.server}"
  aria-busy={opening || (!!opened && !ready)}
  {@attach recent && whenInSight(show)}
>
  <header class="row small">
    <AppWindow size={14} />
    <span class="grow truncate">
      <b>View of <Verbatim text={call.server} /></b>
      <span class="muted">· Drawn by the server, not by Assent</span>
    </span>
    {#if opening}
      <Spinner />
    {:else if opened}
      <Button small variant="ghost" onclick={() => close()}>Close view</Button>
    {:else if !unsupported}
      <Button small onclick={show}>Show view</Button>
    {/if}
  </header>
  {#if unsupported}
    <p class="small muted">Views are not shown on this system, so the result is given as text.</p>
  {:else if problem}
    <p class="small" role="status">
      <Verbatim text={[problem.cause, problem.remedy].filter(Boolean).join(" ")} />
      {#if needsReview}{@render toServer()}{/if}
    </p>
  {:else if opened}
    {const { id, sites, inward, denied } = $derived(opened.view)}
    {#if sites.length || inward.length || denied.length}
      <p class="small muted">
        {#if sites.length}It can reach <Verbatim text={sites.join(", ")} />.{/if}
        {#if inward.length}
          It is kept from <Verbatim text={inward.join(", ")} />, which leads to your computer or local network.
        {/if}
        {#if denied.length}
          It was not given <Verbatim text={denied.join(", ")} />, so parts of it may not work. Its sites are under
          “Choose tools”.
          {@render toServer()}
        {/if}
      </p>
    {/if}
    {#if allowance.paused}
      <p class="small" role="status">
        It has made {callsAtATime} calls to its server, so Assent paused it. Each call is a record in History.
        <button type="button" class="link" onclick={() => allowance.renew()}>Let it go on</button>
      </p>
    {/if}
    <div class="frame">
      <Frame
        name={id}
        title="View of {call.server}"
        {height}
        {connect}
        onleave={(what) => close({ cause: `The view ${what}, so Assent closed it.` })}
      />
    </div>
    {#if !mayAsk}
      <p class="small muted after" role="status">
        You said no, so this view cannot ask again.
        <button type="button" class="link" onclick={() => (mayAsk = true)}>Let it ask</button>
      </p>
    {/if}
  {/if}
</section>

{#snippet toServer()}
  <button type="button" class="link" onclick={() => app.go("servers", call.server)}>Go to the server</button>
{/snippet}

<style>
  section {
    margin-top: 6px;
    overflow: clip;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  /* The bar is in sight for as long as any of the view is. */
  header {
    position: sticky;
    top: 0;
    background: inherit;
    min-height: 34px;
    padding: 0 6px 0 12px;
  }
  b {
    font-weight: 600;
  }
  p {
    padding: 0 12px 8px;
  }
  .after {
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
  .frame {
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  /* It can never fill the window. */
  .frame :global(iframe) {
    max-height: 70vh;
  }
</style>
