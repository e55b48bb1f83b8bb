<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    description?: string;
    actions?: Snippet;
    children: Snippet;
  }

  let { title, description, actions, children }: Props = $props();
</script>

<section class="stack" aria-label={title}>
  <div class="row wrap">
    <div class="grow">
      <h2>{title}</h2>
      {#if description}<p class="muted small">{description}</p>{/if}
    </div>
    {@render actions?.()}
  </div>
  {@render children()}
</section>

<style>
  section {
    gap: 10px;
  }
  .grow {
    flex-basis: 220px;
  }
  h2 {
    font-size: 14px;
  }
  p {
    margin-top: 2px;
  }
</style>
