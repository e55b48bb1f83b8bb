import temml from "temml";
import "temml/dist/Temml-Local.css";

/** Longer formulas stay text: drawing them would hold up the page. */
const longest = 10_000;

/** Builds a formula as MathML, element by element, or returns nothing where it is not valid TeX. */
export function typeset(tex: string, displayMode: boolean): HTMLElement | undefined {
  if (tex.length > longest) return undefined;
  const box = document.createElement("span");
  try {
    // Without trust, TeX can make no link, picture, class or style of its own.
    temml.render(tex, box, { displayMode, throwOnError: true, trust: false, maxSize: [20, 200], maxExpand: 500 });
  } catch {
    return undefined;
  }
  // \label and \ref still make ids and anchors, and nothing in an answer may navigate.
  for (const element of box.querySelectorAll("[id], [href]")) {
    element.removeAttribute("id");
    element.removeAttribute("href");
  }
  return box;
}
