import { common, createLowlight } from "lowlight";

/** A run of code in one style. */
export interface Span {
  text: string;
  style?: string;
}

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function flatten(nodes: Node[], style?: string): Span[] {
  return nodes.flatMap((node) => {
    if (node.type === "element") return flatten(node.children, (node.properties.className as string[])[0]);
    return node.type === "text" ? [{ text: node.value, style }] : [];
  });
}

/** Splits code into styled runs. An unknown language gives one plain run. */
export function highlight(text: string, language: string): Span[] {
  return lowlight.registered(language) ? flatten(lowlight.highlight(language, text).children) : [{ text }];
}
