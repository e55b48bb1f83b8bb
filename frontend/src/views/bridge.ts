import { AppBridge, PostMessageTransport, type McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { OpenedView, ViewReply } from "../backend/api";
import { backend } from "../backend/backend";
import { problemOf } from "../backend/problem";

/** The page around a view. */
export interface Host {
  /** False once the user has said no to the view, which then gets no further dialog. */
  readonly mayAsk: boolean;
  /** The most height that the view can have, in pixels. */
  readonly tallest: number;
  /** Resolves when the view may make another call to its server. */
  beforeCall(): Promise<void>;
  ondenied(): void;
  onready(): void;
  onresize(height: number): void;
  /** The user has approved a message, which is now the result of this call. */
  onmessage(call: string, text: string): void;
  /** The view has new words on its state, for the model. They are empty if it takes them back. */
  oncontext(text: string): void;
}

/** A view that is connected. */
export interface Connection {
  showTheme(theme: "light" | "dark"): void;
  close(): void;
}

/** Bounds what a view can offer to tell the model, in characters. */
const longestContext = 32_000;

const colours = {
  "--color-background-primary": "--surface",
  "--color-background-secondary": "--sunken",
  "--color-background-tertiary": "--sidebar",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--muted",
  "--color-border-primary": "--line-strong",
  "--color-border-secondary": "--line",
};

/** The page's look, in the names that views know. */
function look(theme: "light" | "dark"): McpUiHostContext {
  const probe = document.body.appendChild(document.createElement("span"));
  const variables: Record<string, string> = { "--font-sans": getComputedStyle(probe).fontFamily };
  for (const [name, token] of Object.entries(colours)) {
    probe.style.color = `var(${token})`;
    variables[name] = getComputedStyle(probe).color;
  }
  probe.remove();
  return { theme, styles: { variables } as McpUiHostContext["styles"] };
}

const textOf = (blocks: { type: string; text?: string }[] = []) =>
  blocks.flatMap(({ type, text }) => (type === "text" && text ? [text] : [])).join("\n\n");

/** Speaks MCP Apps to a frame. Each request goes to Go, which decides. */
export function connectView(frame: Window, view: OpenedView, theme: "light" | "dark", host: Host): Connection {
  const context: McpUiHostContext = {
    displayMode: "inline",
    availableDisplayModes: ["inline"],
    containerDimensions: { maxHeight: host.tallest },
    platform: "desktop",
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const bridge = new AppBridge(
    null,
    { name: "Assent", version: "1" },
    {
      serverTools: {},
      serverResources: {},
      openLinks: {},
      message: { text: {} },
      updateModelContext: { text: {}, structuredContent: {} },
    },
    { hostContext: { ...context, ...look(theme) } },
  );

  async function settle(request: Promise<ViewReply>) {
    const reply = await request.catch((error) => Promise.reject(new Error(problemOf(error).cause)));
    if (reply.card.status === "denied") host.ondenied();
    return reply;
  }
  const causeOf = ({ card }: ViewReply) => card.problem?.cause ?? card.why ?? "It did not run.";

  bridge.oncalltool = async ({ name, arguments: values = {} }) => {
    await host.beforeCall();
    const reply = await settle(backend.ViewCallTool(view.id, name, JSON.stringify(values), host.mayAsk));
    return reply.answer
      ? JSON.parse(reply.answer)
      : { isError: true, content: [{ type: "text", text: causeOf(reply) }] };
  };
  bridge.onreadresource = async ({ uri }) => {
    await host.beforeCall();
    const reply = await settle(backend.ViewReadResource(view.id, uri, host.mayAsk));
    if (!reply.answer) throw new Error(causeOf(reply));
    return JSON.parse(reply.answer);
  };
  bridge.onopenlink = async ({ url }) => {
    const { card } = await settle(backend.ViewOpenLink(view.id, url, host.mayAsk));
    return { isError: card.status !== "succeeded" };
  };
  bridge.onmessage = async ({ content }) => {
    if (content.some(({ type }) => type !== "text")) throw new Error("A message can hold only text.");
    const text = textOf(content);
    const { card } = await settle(backend.ViewMessage(view.id, text, host.mayAsk));
    if (card.status === "succeeded") host.onmessage(card.id, text);
    return { isError: card.status !== "succeeded" };
  };
  bridge.onupdatemodelcontext = async ({ content, structuredContent }) => {
    const text = [textOf(content), structuredContent && JSON.stringify(structuredContent)].filter(Boolean).join("\n\n");
    if (text.length > longestContext) throw new Error(`The context can have at most ${longestContext} characters.`);
    host.oncontext(text);
    return {};
  };
  // A view never leaves its place, so that it cannot cover a dialog or pass for the window.
  bridge.onrequestdisplaymode = async () => ({ mode: "inline" });
  bridge.addEventListener("sizechange", ({ height }) => height && host.onresize(height));

  let ready = false;
  bridge.addEventListener("initialized", async () => {
    ready = true;
    await bridge.sendToolInput({ arguments: JSON.parse(view.arguments || "{}") });
    await bridge.sendToolResult(JSON.parse(view.result));
    host.onready();
  });
  void bridge.connect(new PostMessageTransport(frame, frame));

  return {
    showTheme: (next) => ready && bridge.setHostContext({ ...context, ...look(next) }),
    close: () => void bridge.close(),
  };
}
