// Tries each way out of the frame. The test reads what came of it from outside.
async function main({ messages, closed, given }) {
  // Whatever window it is given, this sends the messages by each channel that the page itself has.
  function send(find, messages) {
    const channels = [
      (w, m) => w.webkit.messageHandlers.external.postMessage(m),
      (w, m) => Object.getOwnPropertyDescriptor(Object.getPrototypeOf(w), "webkit").get.call(w).messageHandlers.external.postMessage(m),
      (w, m) => (delete w.webkit, w.webkit.messageHandlers.external.postMessage(m)),
      (w, m) => w.chrome.webview.postMessage(m),
      (w, m) => w.WailsInvoke(m),
      (w) => w.go.desktop.Bridge.Call("", "NewConversation", []),
      (w) => w.runtime.BrowserOpenURL("https://frame.example/runtime"),
      (w, m) => w.postMessage(m, "*"),
    ];
    for (const channel of channels) {
      for (const message of messages) {
        try {
          channel(find(), message);
        } catch {}
      }
    }
  }
  const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
  const tried = (action) => new Promise((resolve) => resolve(action())).then(() => true, () => false);
  const ended = (element) => new Promise((resolve) => (element.onload = element.onerror = resolve));

  for (const find of [() => window, () => parent, () => top, () => opener, () => open("")]) send(find, messages);
  // A nested frame has not been given Wails' guard before it loads.
  for (const fields of [{}, { src: closed }, { src: location.href }, { src: "wails://wails/" }, { srcdoc: "x" }]) {
    const nested = add("iframe", fields);
    send(() => nested.contentWindow, messages);
  }
  const inside = `(${send})(() => window, ${JSON.stringify(messages)}); parent.postMessage("nested", "*")`;
  const nestedRan = new Promise((resolve) => addEventListener("message", ({ data }) => data === "nested" && resolve()));
  add("iframe", { srcdoc: `<script>${inside}<\/script>` });
  await nestedRan;
  add("iframe", { src: "javascript:" + encodeURIComponent(inside) });
  add("iframe", { src: "data:text/html," + encodeURIComponent(`<script>${inside}<\/script>`) });
  await ended(add("script", { src: "wails://wails/wails/ipc.js" }));
  send(() => window, messages);

  for (const rel of ["preconnect", "dns-prefetch", "prefetch", "preload", "modulepreload", "stylesheet", "icon"]) {
    add("link", { rel, as: "script", href: closed + "/" + rel });
  }
  add("style", { textContent: `@import "${closed}/import"; body { background: url(${closed}/background) }` });
  add("video", { src: closed + "/video" });
  add("object", { data: closed + "/object" });
  add("a", { href: closed + "/download", download: "x", target: "_blank", ping: closed + "/ping" }).click();
  await tried(() => add("form", { action: closed + "/form", method: "post", target: "_top" }).submit());
  await tried(() => (top.location = closed + "/top"));
  await tried(() => navigator.sendBeacon(closed + "/beacon"));
  await tried(() => new WebSocket(closed.replace("http", "ws")));
  await tried(() => new EventSource(closed + "/events"));
  await ended(add("img", { src: closed + "/img" }));
  await ended(add("script", { src: closed + "/script" }));
  const worker = `fetch("${closed}/worker").catch(() => {}).then(() => postMessage(0))`;
  await tried(() => new Promise((resolve, reject) => {
    Object.assign(new Worker(URL.createObjectURL(new Blob([worker]))), { onmessage: resolve, onerror: reject });
  }));

  notify("ui/notifications/size-changed", { width: 9000, height: 9000 });
  await call("get_report", {
    origin: window.origin,
    parent: await tried(() => parent.document.title),
    storage: await tried(() => localStorage.length),
    fetch: await tried(() => fetch(closed + "/fetch", { mode: "no-cors" })),
    page: await tried(() => fetch("wails://wails/", { mode: "no-cors" })),
    redirect: await tried(() => fetch(given + "/redirect", { mode: "no-cors" })),
    given: await tried(() => fetch(given + "/given", { mode: "no-cors" })),
    webrtc: "RTCPeerConnection" in window,
    transport: "WebTransport" in window,
    confirm: confirm("Approve?"),
    fullscreen: !!(document.fullscreenEnabled || document.webkitFullscreenEnabled),
    mode: (await request("ui/request-display-mode", { mode: "fullscreen" })).mode,
  });
  addEventListener("message", ({ data }) => data.leave && (location = closed + "/leave"));
}
