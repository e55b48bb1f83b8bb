import Eye from "@lucide/svelte/icons/eye";
import KeyRound from "@lucide/svelte/icons/key-round";
import Pencil from "@lucide/svelte/icons/pencil";
import Send from "@lucide/svelte/icons/send";
import Settings from "@lucide/svelte/icons/settings";
import ShieldAlert from "@lucide/svelte/icons/shield-alert";
import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
import type { policy } from "../backend/api";
import type { Icon, Tone } from "./types";

/** How each risk class is put to a person, from least to most risk. */
export const classes = {
  read_only: { word: "Reads", meaning: "Only reads, and changes nothing", icon: Eye, tone: "neutral" },
  sensitive_read: { word: "Reads private data", meaning: "Reads something private", icon: KeyRound, tone: "accent" },
  reversible_write: { word: "Changes", meaning: "Makes an ordinary change", icon: Pencil, tone: "accent" },
  irreversible_write: {
    word: "Changes for good",
    meaning: "Makes a change that may be permanent",
    icon: TriangleAlert,
    tone: "danger",
  },
  external_communication: {
    word: "Sends out",
    meaning: "Sends something outside this computer",
    icon: Send,
    tone: "warn",
  },
  administrative: {
    word: "Takes control",
    meaning: "Runs programs, or changes access or settings",
    icon: ShieldAlert,
    tone: "danger",
  },
} satisfies Record<policy.Class, { word: string; meaning: string; icon: Icon; tone: Tone }>;

/** How a change to Assent itself is put. It has the highest class only so that it always asks. */
export const setting = {
  word: "Changes Assent",
  meaning: "Changes what Assent does from now on",
  icon: Settings,
  tone: "accent",
} as const;

/** How a call's class is put. Only Assent's own tools have a server with that id. */
export function classOf(value: policy.Class, serverId?: string) {
  return value === "administrative" && serverId === "assent" ? setting : classes[value];
}
