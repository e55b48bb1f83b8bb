<!-- @component Shows what a promise gives, or why it failed. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import { problemOf } from "../backend/problem";
  import ProblemNotice from "./ProblemNotice.svelte";
  import Spinner from "./Spinner.svelte";

  let { from, children }: { from: Promise<T>; children: Snippet<[T]> } = $props();
</script>

{#await from}
  <p class="row muted small" role="status"><Spinner /> Loading…</p>
{:then value}
  {@render children(value)}
{:catch error}
  <ProblemNotice problem={problemOf(error)} />
{/await}
