<!--
  @component The only place where foreign markup runs. The frame has no origin, so it reaches neither the page nor Go.
  Never add allow-same-origin, allow-popups, allow-modals or allow-top-navigation.
-->
<script lang="ts">
  import { untrack } from "svelte";

  interface Props {
    /** The page's name among those that Go serves for frames. */
    name: string;
    title: string;
    height: number;
    /** Is given the frame's window before anything runs in it. The function that it returns is called when the frame goes. */
    connect: (frame: Window) => () => void;
    /** The frame has loaded a second document, or has tried to. */
    onleave: () => void;
  }

  let { name, title, height, connect, onleave }: Props = $props();
  let loads = 0;

  const attach = ({ contentWindow }: HTMLIFrameElement) =>
    contentWindow ? untrack(() => connect(contentWindow)) : undefined;
</script>

<iframe
  sandbox="allow-scripts allow-forms"
  referrerpolicy="no-referrer"
  src="/frames/{name}"
  {title}
  style:height="{height}px"
  onload={() => loads++ && onleave()}
  {@attach attach}
></iframe>

<style>
  iframe {
    display: block;
    width: 100%;
    border: 0;
  }
</style>
