import type { Plugin } from "vite";

/** Script text that cannot end its element early, nor keep it open. */
const inline = (code: string) => `<script>${code.replace(/<(?=!--|\/?script)/gi, "\\x3C")}</script>`;

async function gzip(text: string): Promise<Uint8Array> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(packed).arrayBuffer());
}

/** Builds the page that draws a diagram as one file, so that its frame needs to load nothing. Go serves it. */
export function diagramPage(): Plugin {
  return {
    name: "diagram-page",
    async generateBundle() {
      const read = (path: string) => this.fs.readFile(path, { encoding: "utf8" });
      const mermaid = inline(await read("node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"));
      const html = (await read("diagram.html")).replace("<!-- Mermaid -->", () => mermaid);
      this.emitFile({ type: "asset", fileName: "diagram.html.gz", source: await gzip(html) });
    },
  };
}
