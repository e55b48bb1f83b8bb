<!-- @component How a remote server is signed in to: by whom, with which client, and for what. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { store } from "../backend/api";
  import Button from "../ui/Button.svelte";
  import Select from "../ui/Select.svelte";
  import TextArea from "../ui/TextArea.svelte";
  import TextField from "../ui/TextField.svelte";
  import StoredSecret, { onlyKey } from "./StoredSecret.svelte";

  let { oauth = $bindable(), replaced = $bindable() }: { oauth: store.OAuth; replaced: Record<string, string> } =
    $props();
  const first = untrack(() => ({ ...oauth }));
  const secretKey = $derived(oauth.clientSecret === first.clientSecret ? onlyKey(oauth.clientSecret) : undefined);
  const keyIsStored = $derived(oauth.privateKey === first.privateKey && !!onlyKey(oauth.privateKey));

  const ways = [
    { value: "browser", label: "With your browser" },
    { value: "client", label: "With client credentials" },
    { value: "off", label: "Never" },
  ];
  const way = $derived(oauth.off ? "off" : oauth.clientCredentials ? "client" : "browser");

  function choose(chosen: string) {
    oauth.off = chosen === "off";
    oauth.clientCredentials = chosen === "client";
  }
</script>

<Select label="Sign in" options={ways} bind:value={() => way, choose} />
{#if way !== "off"}
  <TextField
    label="Client ID"
    hint={way === "browser" ? "Only if the service gave you one." : undefined}
    bind:value={oauth.clientId}
  />
  {#if secretKey}
    <StoredSecret label="Client secret" key={secretKey} bind:replaced />
    <div><Button small onclick={() => (oauth.clientSecret = "")}>Remove the client secret</Button></div>
  {:else}
    <TextField label="Client secret" type="password" bind:value={oauth.clientSecret} />
  {/if}
  {#if way === "browser"}
    <TextField
      label="Redirect address"
      hint="The one that is registered for your client, if the service wants an exact match."
      placeholder="http://localhost:3118/callback"
      mono
      bind:value={oauth.redirectUrl}
    />
    <TextField label="Client metadata address" bind:value={oauth.metadataUrl} />
  {:else if keyIsStored}
    <div><Button small onclick={() => (oauth.privateKey = "")}>Remove the private key</Button></div>
  {:else}
    <TextArea
      label="Private key"
      hint="In PEM form, in place of a secret."
      mono
      rows={3}
      bind:value={oauth.privateKey}
    />
  {/if}
  <TextField
    label="Scopes"
    hint="Separated by spaces. Leave it empty for those that the server asks for. Changing them signs you out."
    mono
    bind:value={oauth.scopes}
  />
{/if}
