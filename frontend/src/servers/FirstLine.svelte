<!-- @component As much of a description as fits on one line. -->
<script lang="ts">
  import Verbatim from "../ui/Verbatim.svelte";

  let { text }: { text: string } = $props();
</script>

<p><Verbatim text={text.trim().slice(0, 200)} /></p>

<style>
  p {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 1;
    line-clamp: 1;
  }
</style>
