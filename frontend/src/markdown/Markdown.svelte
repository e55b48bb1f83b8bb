<!-- @component Markdown, drawn from tokens. Markup in it stays text, and nothing in it is ever loaded. -->
<script lang="ts">
  import type { MarkedToken } from "marked";
  import "./markdown.css";
  import Tokens from "./Tokens.svelte";
  import { lex } from "./lex";

  let { text }: { text: string } = $props();
  let previous: MarkedToken[] = [];
  const tokens = $derived((previous = lex(text, previous)));
</script>

<div class="markdown"><Tokens {tokens} /></div>
