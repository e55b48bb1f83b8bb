<script lang="ts">
  import { backend } from "../backend/backend";
  import Address from "../ui/Address.svelte";
  import Confirm from "../ui/Confirm.svelte";

  let { address, onclose }: { address: string; onclose: () => void } = $props();
</script>

<Confirm title="Open this link?" action="Open" onconfirm={() => backend.OpenLink(address)} {onclose}>
  <Address {address} />
  <p class="muted small">It opens outside Assent. Whoever is at that address sees all that is written in it.</p>
</Confirm>
