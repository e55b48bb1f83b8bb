import Database from "@lucide/svelte/icons/database";
import File from "@lucide/svelte/icons/file";
import FileArchive from "@lucide/svelte/icons/file-archive";
import FileCode from "@lucide/svelte/icons/file-code";
import FileImage from "@lucide/svelte/icons/file-image";
import FileSpreadsheet from "@lucide/svelte/icons/file-spreadsheet";
import FileText from "@lucide/svelte/icons/file-text";
import Folder from "@lucide/svelte/icons/folder";
import GitCommitHorizontal from "@lucide/svelte/icons/git-commit-horizontal";
import Link from "@lucide/svelte/icons/link";
import Package from "@lucide/svelte/icons/package";
import type { undo } from "../backend/api";
import { baseName, bytes, count } from "../ui/format";
import type { Icon } from "../ui/types";
import type { Entry } from "./entries";
import { parentOf } from "./paths";

/** How each kind of group is put to a person. */
export const groups = {
  git: {
    word: "Git’s records",
    icon: GitCommitHorizontal,
    meaning: "Git’s own records of commits and branches. They only work together, so they go together.",
  },
  database: {
    word: "Database",
    icon: Database,
    meaning: "A database and its log only work together, so they go together.",
  },
  litter: {
    word: "Build files",
    icon: Package,
    meaning: "Files that tools make for themselves, such as caches and packages.",
  },
} satisfies Record<undo.GroupKind, { word: string; icon: Icon; meaning: string }>;

const fileIcons: [RegExp, Icon][] = [
  [/\.(png|jpe?g|gif|webp|heic|svg|bmp|tiff?)$/i, FileImage],
  [/\.(csv|tsv|xlsx?|ods)$/i, FileSpreadsheet],
  [/\.(txt|md|pdf|docx?|odt|rtf|pptx?|epub)$/i, FileText],
  [/\.(zip|gz|tgz|xz|7z|rar|tar|deb|dmg|iso)$/i, FileArchive],
  [/\.(py|[cm]?[jt]sx?|go|rs|c|h|java|sh|html|css|json|ya?ml|toml)$/i, FileCode],
];

export function iconOf({ group, path, changes: [{ folder, link }] }: Entry): Icon {
  if (group) return groups[group].icon;
  if (link) return Link;
  return folder ? Folder : (fileIcons.find(([pattern]) => pattern.test(path))?.[1] ?? File);
}

/** The few words that stand beside an entry's name. */
export function noteOf({ group, changes }: Entry): string {
  const [{ kind, path, from = "", folder, link, items, edited, permissions, before = 0, after = 0 }] = changes;
  if (group) return count(changes.length, "change");
  if (permissions && kind === "changed") return "permissions";
  if (kind !== "moved") return link ? "link" : folder ? "folder" : bytes(kind === "deleted" ? before : after);
  const origin = baseName(from) === baseName(path) ? `from ${baseName(parentOf(from))}` : `was ${baseName(from)}`;
  return [edited && "edited", permissions && "permissions", items && count(items, "item"), origin]
    .filter(Boolean)
    .join(" · ");
}
