<!-- @component Markdown, drawn from tokens. Markup in it stays text, and nothing in it is ever loaded. -->
<script lang="ts">
  import type { MarkedToken } from "marked";
  import "./markdown.css";
  import { footnotesOf, setFootnotes } from "./footnotes";
  import Tokens from "./Tokens.svelte";
  import { lex } from "./lex";

  let { text }: { text: string } = $props();
  let previous: MarkedToken[] = [];
  let list = $state<HTMLElement>();
  const tokens = $derived((previous = lex(text, previous)));
  const footnotes = $derived(footnotesOf(text, tokens));

  setFootnotes({
    get all() {
      return footnotes;
    },
    show: (index) => (list?.children[index] as HTMLElement | undefined)?.focus(),
  });
</script>

<div class="markdown">
  <Tokens {tokens} />{#if footnotes.length}
    <ol class="footnotes" aria-label="Footnotes" dir="auto" bind:this={list}>
      {#each footnotes as note, index (index)}<li tabindex="-1"><Tokens tokens={note.tokens} /></li>{/each}
    </ol>
  {/if}
</div>
