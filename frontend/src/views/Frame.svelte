<!--
  @component The only place where foreign markup runs. The frame has no origin, so it reaches neither the page nor Go.
  Never add allow-same-origin, allow-popups, allow-modals or allow-top-navigation.
-->
<script lang="ts">
  import { untrack } from "svelte";
  import { guardFocus } from "./focus";

  interface Props {
    /** The page's name among those that Go serves for frames. */
    name: string;
    title: string;
    height: number;
    /** Is given the frame's window before anything runs in it. The function that it returns is called when the frame goes. */
    connect: (frame: Window) => () => void;
    /** The frame must be closed. `what` says what it did, to follow its name in a sentence. */
    onleave: (what: string) => void;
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
  onload={() => loads++ && onleave("tried to load another page")}
  {@attach attach}
  {@attach (frame) => guardFocus(frame, () => onleave("kept taking the keyboard"))}
></iframe>

<style>
  iframe {
    display: block;
    width: 100%;
    border: 0;
  }
</style>
