<!-- @component Shows only while work is under way: an idle window runs no animation. -->
<script lang="ts">
  let { size = 12 }: { size?: number } = $props();
</script>

<span aria-hidden="true" style:width="{size}px"></span>

<style>
  span {
    display: inline-block;
    flex: none;
    aspect-ratio: 1;
    border: 1.5px solid currentColor;
    border-right-color: transparent;
    border-radius: 50%;
    /* Steps keep the repaints few where there is no GPU. */
    animation: turn 1s steps(12) infinite;
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
  @media (prefers-reduced-motion) {
    span {
      animation: none;
    }
  }
</style>
