import type { API, Event, Native, problem } from "./api";

declare global {
  interface Window {
    go: {
      desktop: {
        Bridge: {
          Call(
            workspace: string,
            method: string,
            args: unknown[],
          ): Promise<{ result?: unknown; problem?: problem.Problem }>;
        };
      };
    };
    runtime: {
      EventsOn(name: string, listener: (event: Event) => void): () => void;
      OnFileDrop(listener: () => void, useDropTarget: boolean): void;
    };
  }
}

/** The id of the workspace that every request is for. Until the first overview, Go picks the one last shown. */
export const scope = { workspace: "" };

async function call(method: string, args: unknown[]): Promise<unknown> {
  const { result, problem } = await window.go.desktop.Bridge.Call(scope.workspace, method, args);
  if (problem) throw problem;
  return result;
}

/** Everything that the page may ask of Go. A method that fails rejects with a Problem. */
export const backend = new Proxy({} as API & Native, {
  get:
    (_, method: string) =>
    (...args: unknown[]) =>
      call(method, args),
});

/** Listens to one type of Go's events, until the returned function is called. */
export function onEvent(type: Event["type"], listener: (event: Event) => void): () => void {
  return window.runtime.EventsOn("assent", (event) => {
    if (event.type === type) listener(event);
  });
}
