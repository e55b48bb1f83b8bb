<script lang="ts">
  import LogIn from "@lucide/svelte/icons/log-in";
  import LogOut from "@lucide/svelte/icons/log-out";
  import Pencil from "@lucide/svelte/icons/pencil";
  import RotateCw from "@lucide/svelte/icons/rotate-cw";
  import TextCursorInput from "@lucide/svelte/icons/text-cursor-input";
  import Trash from "@lucide/svelte/icons/trash";
  import type { ServerRow } from "../backend/api";
  import { backend } from "../backend/backend";
  import { app } from "../state/app.svelte";
  import { live } from "../state/live.svelte";
  import Button from "../ui/Button.svelte";
  import Confirm from "../ui/Confirm.svelte";
  import { count } from "../ui/format";
  import Menu from "../ui/Menu.svelte";
  import NameDialog from "../ui/NameDialog.svelte";
  import Notice from "../ui/Notice.svelte";
  import Page from "../ui/Page.svelte";
  import ProblemNotice from "../ui/ProblemNotice.svelte";
  import Switch from "../ui/Switch.svelte";
  import Tabs from "../ui/Tabs.svelte";
  import { Task } from "../ui/task.svelte";
  import { toast } from "../ui/toast.svelte";
  import type { MenuItem } from "../ui/types";
  import Verbatim from "../ui/Verbatim.svelte";
  import EditDialog from "./EditDialog.svelte";
  import type { Change } from "./review/review.svelte";
  import ServerBadges from "./ServerBadges.svelte";
  import ServerDetails from "./ServerDetails.svelte";
  import ServerLog from "./ServerLog.svelte";
  import ServerTools from "./ServerTools.svelte";
  import { awaitsReview, placeOf } from "./states";
  import Trouble from "./Trouble.svelte";

  let { server, onreview }: { server: ServerRow; onreview: (change?: Change) => void } = $props();
  const { name, entry, builtIn, reviewed, withheld } = $derived(server);
  const task = new Task();
  let dialog = $state<"edit" | "rename" | "remove">();
  let tab = $state("tools");
  const close = () => (dialog = undefined);

  const tabs = $derived([
    { value: "tools", label: "Tools" },
    { value: "details", label: "Details" },
    ...(builtIn ? [] : [{ value: "log", label: "Log" }]),
  ]);

  async function act(work: (name: string) => Promise<void>, done: string) {
    await task.run(() => work(name).then(() => toast(done)));
  }
  const restart = () => act(backend.RestartServer, `Restarted ${name}.`);

  function signIn() {
    if (!entry.oauth?.clientCredentials) toast("Finish signing in in your browser.");
    void act(backend.SignIn, `Signed in to ${name}.`);
  }

  const account = live(() => backend.SignInState(name));
  const signInWords = {
    none: "",
    signed_in: "Signed in",
    signed_out: "Not signed in",
    fixed_token: "Uses a fixed token",
  };
  const signInItem = { label: "Sign in…", icon: LogIn, action: signIn };
  const signOutItem = { label: "Sign out", icon: LogOut, action: () => act(backend.SignOut, `Signed out of ${name}.`) };
  const signing = $derived(
    { none: [], signed_in: [signOutItem], signed_out: [signInItem], fixed_token: [] }[account.value ?? "none"],
  );
  const items: MenuItem[] = $derived([
    { label: "Edit…", icon: Pencil, action: () => (dialog = "edit") },
    { label: "Rename…", icon: TextCursorInput, action: () => (dialog = "rename") },
    ...(reviewed && server.state !== "off" ? [{ label: "Restart", icon: RotateCw, action: restart }] : []),
    ...signing,
    { label: "Remove…", icon: Trash, danger: true, divided: true, action: () => (dialog = "remove") },
  ]);

  async function rename(to: string) {
    await backend.RenameServer(name, to);
    await app.refresh();
    app.go("servers", to);
  }

  async function remove() {
    await backend.RemoveServer(name);
    app.go("servers");
  }
</script>

<Page title={name} onback={() => app.go("servers")}>
  {#snippet actions()}
    {#if !builtIn}
      <Switch
        label="Use {name}"
        hideLabel
        bind:checked={() => server.state !== "off", (on) => task.run(() => backend.SwitchServer(name, !!on))}
      />
      <Menu label="More actions" {items} />
    {/if}
  {/snippet}
  <div class="row wrap summary">
    <span class="grow muted">
      <Verbatim text={[placeOf(server).word, signInWords[account.value ?? "none"]].filter(Boolean).join(" · ")} />
    </span>
    <ServerBadges {server} />
  </div>
  {#if server.state === "degraded" && server.problem}
    <Trouble
      {server}
      problem={server.problem}
      reach={entry.reach}
      busy={task.busy}
      withLog={tab !== "log"}
      onretry={reviewed ? restart : () => onreview()}
      onchange={onreview}
      onedit={() => (dialog = "edit")}
    />
  {/if}
  {#if task.problem?.cause !== server.problem?.cause}<ProblemNotice problem={task.problem} />{/if}
  {#if server.state === "needs_review"}<ProblemNotice problem={server.problem} />{/if}
  {#if server.missingFolders?.length}
    <Notice tone="warn">
      {#each server.missingFolders as path (path)}<p><Verbatim text="{path} does not exist." /></p>{/each}
      <p>It may be mistyped, moved or deleted, or on a drive that is not connected.</p>
      {#snippet actions()}
        <Button small onclick={() => (dialog = "edit")}>Edit the command…</Button>
        <Button small onclick={() => onreview({})}>Change its folders…</Button>
      {/snippet}
    </Notice>
  {/if}
  {#if awaitsReview(server)}
    <Notice tone="accent" title={withheld ? `${count(withheld, "change")} to review` : "Review it before it runs"}>
      <p>
        {withheld
          ? "What is new or different is held back until you have seen it. The rest goes on working."
          : "You will see what it is and what it can reach, and then choose its tools."}
      </p>
      {#snippet actions()}<Button small variant="primary" onclick={() => onreview()}>Review</Button>{/snippet}
    </Notice>
  {/if}
  <Tabs label="About {name}" {tabs} bind:value={tab}>
    {#if tab === "tools"}
      <ServerTools {server} onreview={() => onreview()} />
    {:else if tab === "details"}
      <ServerDetails {server} onedit={() => (dialog = "edit")} onreach={() => onreview({})} />
    {:else}
      <ServerLog {name} />
    {/if}
  </Tabs>
</Page>

{#if dialog === "edit"}
  <EditDialog {name} {entry} onclose={close} />
{:else if dialog === "rename"}
  <NameDialog
    title="Rename “{name}”"
    action="Rename"
    {name}
    hint="It keeps its review, rules and keys."
    onsave={rename}
    onclose={close}
  />
{:else if dialog === "remove"}
  <Confirm title="Remove “{name}”?" action="Remove" danger onconfirm={remove} onclose={close}>
    <p>Its rules, keys and sign-in are deleted with it. History keeps the record of what it did.</p>
  </Confirm>
{/if}

<style>
  .summary {
    margin-top: -16px;
  }
</style>
