import type { result } from "../backend/api";
import { baseName } from "../ui/format";

const stems: Partial<Record<result.BlockKind, string>> = { image: "Picture", audio: "Sound" };
const extensions: Record<string, string> = { plain: "txt", markdown: "md", mpeg: "mp3", jpeg: "jpg", "svg+xml": "svg" };

/** Suggests a name for a file in a result. The server chose its words, so nothing hidden and no leading dot is kept. */
export function fileName({ kind, name, uri = "", mime = "" }: result.Block): string {
  const given = baseName(name || uri.replace(/[?#].*/, "")).replace(/[\p{C}:*?"<>|]/gu, "");
  const stem = given.replace(/^\.+/, "") || (stems[kind] ?? "File");
  const subtype = /\/(?:x-)?([\w+]+)(;|$)/.exec(mime)?.[1];
  return stem.includes(".") || !subtype ? stem : `${stem}.${extensions[subtype] ?? subtype}`;
}
