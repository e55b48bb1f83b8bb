import type { API, Native, Overview } from "../backend/api";
import { problemOf } from "../backend/problem";
import { app } from "../state/app.svelte";

const overview: Overview = {
  version: "test",
  workspace: { id: "w", name: "Personal" },
  workspaces: [{ id: "w", name: "Personal" }],
  models: [{ name: "local", api: "chat", url: "http://127.0.0.1:1/v1", id: "local" }],
  roots: [],
  servers: [],
  running: [],
  unresolved: 0,
  settings: {},
  skills: { withheld: 0, offered: [], servers: [] },
  dataFolder: "/data",
};

/** Stands in for Go's side of the bridge, and opens the profile. Returns the arguments that a method was called with. */
export async function fakeBridge(
  methods: Partial<API & Native> = {},
): Promise<(method: keyof (API & Native)) => unknown[][]> {
  const calls: { method: string; args: unknown[] }[] = [];
  const all: Record<string, (...args: never[]) => unknown> = {
    Overview: () => overview,
    Conversations: () => [],
    Draft: () => ({}),
    Inbox: () => [],
    ...methods,
  };

  async function Call(_workspace: string, method: string, given: unknown[]) {
    const args = JSON.parse(JSON.stringify(given)) as never[];
    calls.push({ method, args });
    try {
      return { result: await all[method]?.(...args) };
    } catch (error) {
      return { problem: problemOf(error) };
    }
  }

  window.go = { desktop: { Bridge: { Call } } };
  window.runtime = { EventsOn: () => () => {}, OnFileDrop() {} };
  await app.refresh();
  return (method) => calls.filter((call) => call.method === method).map(({ args }) => args);
}
