import Check from "@lucide/svelte/icons/check";
import CircleAlert from "@lucide/svelte/icons/circle-alert";
import Folder from "@lucide/svelte/icons/folder";
import Globe from "@lucide/svelte/icons/globe";
import Hand from "@lucide/svelte/icons/hand";
import LogIn from "@lucide/svelte/icons/log-in";
import Power from "@lucide/svelte/icons/power";
import SquareTerminal from "@lucide/svelte/icons/square-terminal";
import type { ServerRow, ServerState, store } from "../backend/api";
import Spinner from "../ui/Spinner.svelte";
import type { Icon, Tone } from "../ui/types";

const states: Record<ServerState | "sign_in", { word: string; icon: Icon; tone: Tone }> = {
  sign_in: { word: "Needs sign-in", icon: LogIn, tone: "accent" },
  needs_review: { word: "Needs review", icon: Hand, tone: "accent" },
  starting: { word: "Starting", icon: Spinner, tone: "neutral" },
  ready: { word: "Ready", icon: Check, tone: "ok" },
  degraded: { word: "Not working", icon: CircleAlert, tone: "danger" },
  off: { word: "Off", icon: Power, tone: "neutral" },
};

/** How a server's state is put to a person. */
export const stateOf = ({ state, needsSignIn }: ServerRow) => states[needsSignIn ? "sign_in" : state];

/** Where a server runs. */
export function placeOf({ builtIn, entry }: Pick<ServerRow, "builtIn" | "entry">): { word: string; icon: Icon } {
  if (builtIn) return { word: "Built in: works with the files in your folders", icon: Folder };
  if (entry.url) return { word: `At ${URL.canParse(entry.url) ? new URL(entry.url).host : entry.url}`, icon: Globe };
  return { word: "A program on this computer", icon: SquareTerminal };
}

/** An entry's address, or its command with quotes wherever the words could be misread. */
export function commandOf({ url, command = "", args = [] }: store.Entry): string {
  return url || [command, ...args].map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(" ");
}

/** Whether a server has something for the user to review. */
export const awaitsReview = ({ state, withheld }: ServerRow) =>
  state === "needs_review" || (state !== "off" && !!withheld);
