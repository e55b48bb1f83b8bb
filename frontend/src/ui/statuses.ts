import Ban from "@lucide/svelte/icons/ban";
import Check from "@lucide/svelte/icons/check";
import CircleAlert from "@lucide/svelte/icons/circle-alert";
import CircleQuestionMark from "@lucide/svelte/icons/circle-question-mark";
import Clock from "@lucide/svelte/icons/clock";
import Hand from "@lucide/svelte/icons/hand";
import Square from "@lucide/svelte/icons/square";
import X from "@lucide/svelte/icons/x";
import type { policy } from "../backend/api";
import Spinner from "./Spinner.svelte";
import type { Icon, Tone } from "./types";

/** How each status of a call is put to a person. */
export const statuses = {
  asking: { word: "Waiting for you", icon: Hand, tone: "accent" },
  running: { word: "Running", icon: Spinner, tone: "neutral" },
  succeeded: { word: "Done", icon: Check, tone: "ok" },
  failed: { word: "Failed", icon: CircleAlert, tone: "danger" },
  invalid: { word: "Invalid", icon: CircleAlert, tone: "warn" },
  blocked: { word: "Blocked", icon: Ban, tone: "danger" },
  denied: { word: "Denied", icon: X, tone: "neutral" },
  expired: { word: "Not answered", icon: Clock, tone: "neutral" },
  waiting: { word: "Left for later", icon: Clock, tone: "neutral" },
  cancelled: { word: "Stopped", icon: Square, tone: "neutral" },
  unknown: { word: "Completion unknown", icon: CircleQuestionMark, tone: "warn" },
} satisfies Record<policy.Status, { word: string; icon: Icon; tone: Tone }>;
