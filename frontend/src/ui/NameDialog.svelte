<script lang="ts">
  import Confirm from "./Confirm.svelte";
  import TextField from "./TextField.svelte";

  interface Props {
    title: string;
    action: string;
    name?: string;
    hint?: string;
    onsave: (name: string) => unknown;
    onclose: () => void;
  }

  let { title, action, name = "", hint, onsave, onclose }: Props = $props();
</script>

<Confirm {title} {action} disabled={!name.trim()} onconfirm={() => onsave(name.trim())} {onclose}>
  <TextField label="Name" {hint} autofocus bind:value={name} onfocus={(event) => event.currentTarget.select()} />
</Confirm>
