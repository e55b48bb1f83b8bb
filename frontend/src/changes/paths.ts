/** The folder that holds a path, on any system, or nothing at the top. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"), 0));
}

/** A path and each folder above it. */
export function lineage(path: string): string[] {
  const all = [];
  for (; path; path = parentOf(path)) all.push(path);
  return all;
}

/** The deepest folder that holds all the paths. */
export function commonFolder(paths: string[]): string {
  let folder = parentOf(paths[0] ?? "");
  for (const path of paths)
    while (folder && !(path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length)))) folder = parentOf(folder);
  return folder;
}

/** A path as seen from a folder that holds it. */
export function relative(path: string, folder: string): string {
  return folder ? path.slice(folder.length + 1) : path.replace(/^[\\/]+/, "");
}
