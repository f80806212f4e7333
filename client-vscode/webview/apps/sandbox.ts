// A page runs two frames deep. The outer one holds the policy, which the page inherits. With one frame, the page could
// navigate to any address, since where a frame may go is decided by the policy around it.
import type { AppPage } from "../../src/common/protocol";

/** What the outer frame tells the runner, besides the messages of the protocol. */
export const NAVIGATION_BLOCKED = "ui/notifications/sandbox-navigation-blocked";

const STYLE = `:root { color-scheme: light dark }
body { margin: 0 }
iframe { display: block; width: 100vw; height: 100vh; border: 0 }`;

/** The protocol's sandbox proxy. It runs in the outer frame from its source text, so it can use nothing around it. */
function proxy(navigationBlocked: string): void {
  const own = "ui/notifications/sandbox-";
  const frame = document.createElement("iframe");
  const tell = (method: string) => parent.postMessage({ jsonrpc: "2.0", method, params: {} }, "*");
  addEventListener(
    "message",
    ({ source, data }: MessageEvent<{ method?: unknown; params: { html: string } } | null>) => {
      if (source === parent && data?.method === `${own}resource-ready`) {
        frame.title = "The tool's page";
        frame.sandbox.add("allow-scripts", "allow-forms");
        frame.srcdoc = data.params.html;
        document.body.append(frame);
      } else if (source === parent) frame.contentWindow?.postMessage(data, "*");
      else if (source === frame.contentWindow && !String(data?.method).startsWith(own)) parent.postMessage(data, "*");
    },
  );
  addEventListener("securitypolicyviolation", () => tell(navigationBlocked));
  tell(`${own}proxy-ready`);
}

export function sandboxFrame({ policy, border }: AppPage): HTMLIFrameElement {
  const rule = Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: policy });
  const frame = document.createElement("iframe");
  frame.title = "Sandbox of the tool's page";
  frame.className = border ? "app-frame bordered" : "app-frame";
  // Never allow-same-origin: a frame made from text would get the runner's origin, and with it the editor's API.
  frame.sandbox.add("allow-scripts", "allow-forms");
  // Without the base, a link to a place within the page would lead to the runner's address.
  frame.srcdoc = `<!DOCTYPE html><head><base href="about:srcdoc">${rule.outerHTML}<style>${STYLE}</style></head>
<body><script>(${proxy.toString()})("${NAVIGATION_BLOCKED}")</script></body>`;
  return frame;
}
