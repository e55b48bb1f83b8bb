import Eraser from "@lucide/svelte/icons/eraser";
import Eye from "@lucide/svelte/icons/eye";
import ListChecks from "@lucide/svelte/icons/list-checks";
import MessageCircleQuestionMark from "@lucide/svelte/icons/message-circle-question-mark";
import Plug from "@lucide/svelte/icons/plug";
import Settings from "@lucide/svelte/icons/settings";
import Undo2 from "@lucide/svelte/icons/undo-2";
import Wrench from "@lucide/svelte/icons/wrench";
import type { store } from "../backend/api";
import type { Icon } from "../ui/types";

/** How each kind of record is put to a person. */
export const kinds: Record<store.Kind, { plural: string; icon: Icon }> = {
  call: { plural: "Tool calls", icon: Wrench },
  question: { plural: "Questions", icon: MessageCircleQuestionMark },
  review: { plural: "Reviews", icon: Plug },
  rule: { plural: "Rules", icon: ListChecks },
  setting: { plural: "Settings", icon: Settings },
  reveal: { plural: "Revealed values", icon: Eye },
  undo: { plural: "Undos", icon: Undo2 },
  erase: { plural: "Erasures", icon: Eraser },
};
