<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Copy from "@lucide/svelte/icons/copy";
  import { backend } from "../backend/backend";
  import IconButton from "./IconButton.svelte";
  import { toastProblem } from "./toast.svelte";

  let { text, label = "Copy" }: { text: string; label?: string } = $props();
  let copied = $state(false);

  function copy() {
    backend.CopyText(text).then(() => {
      copied = true;
      setTimeout(() => (copied = false), 1500);
    }, toastProblem);
  }
</script>

<IconButton label={copied ? "Copied" : label} icon={copied ? Check : Copy} onclick={copy} />
