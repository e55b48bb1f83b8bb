<!-- @component Adds a model, or edits the one that it is given. -->
<script lang="ts">
  import type { store } from "../backend/api";
  import Confirm from "../ui/Confirm.svelte";
  import { ModelDraft } from "./draft.svelte";
  import ModelFields from "./ModelFields.svelte";

  let { model, onclose }: { model?: store.Model; onclose: () => void } = $props();
  const draft = $derived(new ModelDraft(model));
</script>

<Confirm
  title={model ? `Edit ${model.name}` : "Add a model"}
  action="Save model"
  size="medium"
  onconfirm={() => draft.save()}
  {onclose}
>
  <ModelFields {draft} />
</Confirm>
