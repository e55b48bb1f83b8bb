import { createSubscriber } from "svelte/reactivity";
import { backend } from "../backend/backend";

let isolated: Promise<boolean> | undefined;

/** Says whether this system can hold foreign markup in a frame. Where it cannot, the page shows text. */
export const canShowFrames = () => (isolated ??= backend.CanShowFrames());

const followTheme = createSubscriber((update) => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setting = new MutationObserver(update);
  setting.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  system.addEventListener("change", update);
  return () => {
    setting.disconnect();
    system.removeEventListener("change", update);
  };
});

/** The theme on show. An effect that reads it runs again when it changes. */
export function currentTheme(): "light" | "dark" {
  followTheme();
  const chosen = document.documentElement.dataset.theme;
  return chosen === "dark" || (!chosen && matchMedia("(prefers-color-scheme: dark)").matches) ? "dark" : "light";
}

/** An attachment that calls `action` when its element first comes into sight. */
export function whenInSight(action: () => void) {
  return (element: Element) => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      action();
    });
    observer.observe(element);
    return () => observer.disconnect();
  };
}
