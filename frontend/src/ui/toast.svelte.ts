import { problemOf, type Problem } from "../backend/problem";

const lifeMs = 6000;

/** The one toast on show. A failure stays until it is dismissed or replaced. */
export const toasts = $state<{ current?: Problem & { failed: boolean } }>({});
let timer: ReturnType<typeof setTimeout>;

/** Confirms briefly that something happened. */
export function toast(text: string) {
  clearTimeout(timer);
  toasts.current = { cause: text, failed: false };
  timer = setTimeout(() => (toasts.current = undefined), lifeMs);
}

/** Reports a failure that has no better place on the screen. */
export function toastProblem(error: unknown) {
  clearTimeout(timer);
  toasts.current = { ...problemOf(error), failed: true };
}
