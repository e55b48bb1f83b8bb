<script lang="ts">
  import { decodeHTMLStrict } from "entities/decode";
  import type { MarkedToken, Token, Tokens as Kinds } from "marked";
  import Code from "./Code.svelte";
  import type { ExtraToken } from "./extensions";
  import FootnoteMark from "./FootnoteMark.svelte";
  import { getFootnotes } from "./footnotes";
  import Link from "./Link.svelte";
  import Maths from "./Maths.svelte";
  import Tokens from "./Tokens.svelte";

  let { tokens }: { tokens: Token[] } = $props();
  const footnotes = getFootnotes();
</script>

{#snippet cells(row: Kinds.TableCell[])}
  <tr>
    {#each row as cell, index (index)}
      <svelte:element this={cell.header ? "th" : "td"} style:text-align={cell.align}>
        <Tokens tokens={cell.tokens} />
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{#each tokens as (MarkedToken | ExtraToken)[] as token, index (index)}
  {#if token.type === "text"}
    {#if token.tokens}<Tokens tokens={token.tokens} />{:else}{decodeHTMLStrict(token.text)}{/if}
  {:else if token.type === "paragraph"}
    <p dir="auto"><Tokens tokens={token.tokens} /></p>
  {:else if token.type === "strong" || token.type === "em" || token.type === "del" || token.type === "blockquote"}
    <svelte:element this={token.type}><Tokens tokens={token.tokens} /></svelte:element>
  {:else if token.type === "heading"}
    <svelte:element this={`h${Math.min(token.depth + 1, 6)}`} dir="auto">
      <Tokens tokens={token.tokens} />
    </svelte:element>
  {:else if token.type === "codespan"}
    <code>{token.text}</code>
  {:else if token.type === "code"}
    <Code text={token.text} language={token.lang?.split(" ")[0]} complete={/(```|~~~)\s*$/.test(token.raw)} />
  {:else if token.type === "maths" || token.type === "mathsBlock"}
    <Maths {token} />
  {:else if token.type === "footnoteMark"}
    <FootnoteMark {token} />
  {:else if token.type === "footnote" && !footnotes.all.includes(token)}
    <p>{token.raw}</p>
  {:else if token.type === "link"}
    <Link href={token.href} quote={token.title}><Tokens tokens={token.tokens} /></Link>
  {:else if token.type === "image"}
    <Link href={token.href}>Image: {token.text || token.href}</Link>
  {:else if token.type === "list"}
    <svelte:element this={token.ordered ? "ol" : "ul"} start={token.start === "" ? undefined : token.start} dir="auto">
      {#each token.items as item, index (index)}<li><Tokens tokens={item.tokens} /></li>{/each}
    </svelte:element>
  {:else if token.type === "checkbox"}
    <input type="checkbox" checked={token.checked} disabled aria-label="Done" />
  {:else if token.type === "table"}
    <div class="table">
      <table>
        <thead>{@render cells(token.header)}</thead>
        <tbody>
          {#each token.rows as row, index (index)}{@render cells(row)}{/each}
        </tbody>
      </table>
    </div>
  {:else if token.type === "br" || token.type === "hr"}
    <svelte:element this={token.type} />
  {:else if token.type === "html" && /^<br\s*\/?>$/i.test(token.text)}
    <br />
  {:else if token.type === "html" && token.block}
    <p>{token.text}</p>
  {:else if token.type === "html" || token.type === "escape"}
    {token.text}
  {/if}
{/each}
