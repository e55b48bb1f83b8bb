import BookOpen from "@lucide/svelte/icons/book-open";
import AppWindow from "@lucide/svelte/icons/app-window";
import CalendarClock from "@lucide/svelte/icons/calendar-clock";
import ChartColumn from "@lucide/svelte/icons/chart-column";
import Folder from "@lucide/svelte/icons/folder";
import Inbox from "@lucide/svelte/icons/inbox";
import ListChecks from "@lucide/svelte/icons/list-checks";
import Plug from "@lucide/svelte/icons/plug";
import ScrollText from "@lucide/svelte/icons/scroll-text";
import Settings from "@lucide/svelte/icons/settings";
import type { Component } from "svelte";
import type { Overview } from "../backend/api";
import { questions } from "../questions/questions.svelte";
import type { Icon } from "../ui/types";
import type { Screen } from "../state/app.svelte";

/** A screen that the sidebar leads to. */
interface Place {
  screen: Screen;
  label: string;
  icon: Icon;
  /** Counts what awaits the user there. */
  awaiting?: (overview: Overview) => number;
}

/** What has happened, or is about to. */
const activity: Place[] = [
  { screen: "inbox", label: "Inbox", icon: Inbox, awaiting: () => questions.steps.length },
  { screen: "schedules", label: "Schedules", icon: CalendarClock },
  { screen: "history", label: "History", icon: ScrollText, awaiting: ({ unresolved }) => unresolved },
  { screen: "insights", label: "Insights", icon: ChartColumn },
];

/** What Assent may use, and how. */
const setUp: Place[] = [
  {
    screen: "servers",
    label: "Servers",
    icon: Plug,
    awaiting: ({ servers }) =>
      servers.filter(({ state, withheld }) => state === "needs_review" || state === "degraded" || withheld).length,
  },
  { screen: "folders", label: "Folders", icon: Folder, awaiting: ({ roots }) => roots.filter((r) => r.missing).length },
  { screen: "apps", label: "Apps", icon: AppWindow },
  { screen: "skills", label: "Skills", icon: BookOpen, awaiting: ({ skills }) => skills.withheld },
  { screen: "rules", label: "Rules", icon: ListChecks },
  { screen: "settings", label: "Settings", icon: Settings },
];

/** The sidebar draws each group in two columns, so a label has room for about nine letters. */
export const placeGroups = [
  { name: "Activity", places: activity },
  { name: "Set-up", places: setUp },
];

export const places = [...activity, ...setUp];

const screens = import.meta.glob<Component>(["../*/*Screen.svelte", "!../chat/*"], { import: "default" });

/** Loads a screen from the folder of its name. None of them is in the bundle that the first paint waits for. */
export async function loadScreen(screen: Screen): Promise<Component | undefined> {
  return Object.entries(screens).find(([path]) => path.startsWith(`../${screen}/`))?.[1]();
}
