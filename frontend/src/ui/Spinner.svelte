<!-- @component Shows only while work is under way: an idle window runs no timer. -->
<script lang="ts" module>
  import { createSubscriber } from "svelte/reactivity";

  // Without a GPU, a CSS animation lays the page out sixty times a second. This only repaints, and all spinners at once.
  const stepMs = 125;
  const follow = createSubscriber((update) => {
    const timer = setInterval(update, stepMs);
    return () => clearInterval(timer);
  });

  function angle(): number {
    follow();
    return (Math.round(performance.now() / stepMs) % 12) * 30;
  }
</script>

<script lang="ts">
  let { size = 12 }: { size?: number } = $props();
</script>

<span aria-hidden="true" style:width="{size}px" style:--angle="{angle()}deg"></span>

<style>
  span {
    display: inline-block;
    flex: none;
    aspect-ratio: 1;
    border-radius: 50%;
    background: conic-gradient(from var(--angle), transparent, currentColor);
    mask: radial-gradient(closest-side, transparent calc(100% - 2.25px), black calc(100% - 1.5px));
  }
  @media (prefers-reduced-motion) {
    span {
      background: conic-gradient(transparent, currentColor);
    }
  }
</style>
