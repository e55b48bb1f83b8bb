import type { catalog, policy } from "../../backend/api";
import { classes } from "../../ui/classes";

/** Lines that are listed together. */
export interface Group {
  title: string;
  note: string;
  lines: catalog.Line[];
  class?: policy.Class;
}

/** What becomes of a call in each class. */
export const handling: Record<policy.Class, string> = {
  read_only: "Runs without asking.",
  sensitive_read: "Asks first, unless you make a rule.",
  reversible_write: "Asks first, unless you make a rule.",
  irreversible_write: "Always asks first, unless it only changes files and Undo covers it.",
  external_communication: "Asks first. You can allow visits to a site, and work in its pages, but sending always asks.",
  administrative: "Always asks first.",
};

/** Whether accepting would pin the line. */
export const usable = ({ status }: catalog.Line) => status !== "removed" && status !== "invalid";

/** The classes, from least to most risk. */
export const risks = Object.keys(classes) as policy.Class[];

export const above = (risk: policy.Class, other: policy.Class) => risks.indexOf(risk) > risks.indexOf(other);

/** The change to another class. Raising it clears the marks, which could still skip its dialog. */
export const withClass = (choice: catalog.Pick, risk: policy.Class): Partial<catalog.Pick> => ({
  class: risk,
  ...(above(risk, choice.class) && { visitOnly: false, inPage: false, fileWrite: false }),
});

/** Whether the model's second opinion raised the line's class, or proposes another. */
export const disputed = (line: catalog.Line) =>
  !!line.opinion && (!!line.opinion.raisedFrom || line.opinion.class !== line.class);

export const textOf = (spans: catalog.Span[] = []) => spans.map((span) => (span.removed ? "" : span.text)).join("");

/**
 * Sorts a review's lines by how much they need a look: flagged lines and changes come first, then the classes from
 * most risk to least. A line keeps its place while the user edits it.
 */
export function groupsOf({ tools, others }: catalog.Review): Group[] {
  const lines = [...tools, ...others].filter(({ kind }) => kind !== "roots" && kind !== "site");
  const again = lines.some(({ status }) => status !== "new" && status !== "invalid");
  const group = (title: string, note: string, risk?: policy.Class): Group => ({ title, note, lines: [], class: risk });

  const flagged = group("Look at these closely", "Assent noticed something unusual in their text.");
  const changed = group("What changed", "New and changed items are held back until you accept.");
  const differing = group("Your model sees these differently", "It can raise a class. Only you can lower one.");
  const byClass = risks.map((risk) => group(classes[risk].meaning, handling[risk], risk));
  const rest = group("Prompts and resources", "These are fetched only when you ask for them.");
  const views = group(
    "Views",
    "Pages that the server draws in the conversation. They are isolated, and reach only the sites that you switch on here.",
  );
  const invalid = group("Cannot be used", "These are left out. The others are not affected.");

  function home(line: catalog.Line): Group {
    if (line.status === "invalid") return invalid;
    if (line.status !== "accepted" && line.flags?.length) return flagged;
    if (disputed(line)) return differing;
    if (line.status !== "accepted" && again) return changed;
    if (line.kind === "view" || line.kind === "view-site") return views;
    return (line.kind === "tool" && byClass[risks.indexOf(line.class)]) || rest;
  }

  for (const line of lines) home(line).lines.push(line);
  return [flagged, differing, changed, ...byClass.reverse(), views, rest, invalid].filter((each) => each.lines.length);
}
