import { backend } from "../backend/backend";

/** Shows a theme, or for "" the system's, and keeps the native window in step until the returned function is called. */
export function showTheme(theme: string): () => void {
  document.documentElement.dataset.theme = theme;
  const tell = () => void backend.SetTheme(theme, getComputedStyle(document.body).backgroundColor);
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", tell);
  tell();
  return () => system.removeEventListener("change", tell);
}
