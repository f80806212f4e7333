// One tool's page in its frame, from the handshake to the teardown.
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { AppBridge, type McpUiHostContext, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { version } from "../../package.json";
import type { AppPage } from "../../src/common/protocol";
import { messageOf } from "../../src/common/wording";
import { request } from "./requests";
import { NAVIGATION_BLOCKED, sandboxFrame } from "./sandbox";
import { currentTheme, onThemeChange } from "./theme";

const HOST = { name: "Saarthi MCP", version };
const CAPABILITIES = { serverTools: {}, serverResources: {}, openLinks: {}, downloadFile: {}, logging: {} };
const LEAST_HEIGHT = 40;
const MOST_HEIGHT = 900;
const CONNECT_MS = 5000;
const TEARDOWN_MS = 2000;
const SILENT = "The page has not connected, so it has not been given the result. Its script may have failed.";

export interface PageEvents {
  /** What last went wrong. "" takes it back. */
  onTrouble: (message: string) => void;
  /** It is to be closed. */
  onEnd: (message: string) => void;
}

export class DrawnPage {
  private readonly frame: HTMLIFrameElement;
  private readonly bridge: AppBridge;
  private readonly life = new AbortController();
  private readonly silence: number;
  private isConnected = false;
  private failedStep: string | undefined;

  constructor(
    private readonly container: HTMLElement,
    private readonly page: AppPage,
    private readonly tool: Tool,
    private events: PageEvents | undefined,
  ) {
    this.frame = container.appendChild(sandboxFrame(page));
    this.bridge = new AppBridge(null, HOST, CAPABILITIES, { hostContext: this.context() });
    this.silence = setTimeout(() => this.events?.onTrouble(SILENT), CONNECT_MS);
    this.hearNotifications();
    this.answerRequests();
    const proxy = this.frame.contentWindow!;
    void this.bridge.connect(new PostMessageTransport(proxy, proxy));
  }

  /** The page gets a moment, out of sight, to save what it holds. */
  async close(): Promise<void> {
    this.events = undefined;
    this.frame.hidden = true;
    clearTimeout(this.silence);
    if (this.isConnected) await this.bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => undefined);
    this.life.abort();
    await this.bridge.close();
    this.frame.remove();
  }

  private context(): McpUiHostContext {
    return {
      ...currentTheme(),
      toolInfo: { tool: this.tool },
      displayMode: "inline",
      availableDisplayModes: ["inline"],
      containerDimensions: { width: this.frame.clientWidth, maxHeight: MOST_HEIGHT },
      locale: navigator.language,
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      platform: "desktop",
    };
  }

  private hearNotifications(): void {
    const { bridge, frame } = this;
    bridge.addEventListener("sandboxready", () => void bridge.sendSandboxResourceReady({ html: this.page.html }));
    bridge.addEventListener("initialized", () => void this.report("start", this.begin()).catch(() => undefined));
    bridge.addEventListener("sizechange", ({ height }) => {
      if (height !== undefined) frame.style.height = `${Math.min(Math.max(height, LEAST_HEIGHT), MOST_HEIGHT)}px`;
    });
    bridge.addEventListener("requestteardown", () => this.events?.onEnd("The page has closed itself."));
    bridge.addEventListener("loggingmessage", (message) => {
      request("log", message, this.life.signal).catch(() => undefined);
    });
    bridge.fallbackNotificationHandler = ({ method }) => {
      if (method === NAVIGATION_BLOCKED)
        this.events?.onEnd("The page was closed, as it tried to go to another address.");
      return Promise.resolve();
    };
  }

  private answerRequests(): void {
    const { bridge } = this;
    const { owner } = this.page;
    bridge.onopenlink = async ({ url }, { mcpReq }) => ({
      isError: !(await this.report("link", request("openLink", { owner, url }, mcpReq.signal))),
    });
    bridge.ondownloadfile = async ({ contents }, { mcpReq }) => ({
      isError: !(await this.report("files", request("saveFiles", { owner, contents }, mcpReq.signal))),
    });
    // The backend decides which other requests a page may make.
    bridge.fallbackRequestHandler = ({ method, params = {} }, { mcpReq }) =>
      this.report(
        `${method} ${String(params.name)}`,
        request("forward", { owner, method, params: params }, mcpReq.signal),
      );
  }

  /** A page that reloads itself connects again, and is told the same again. */
  private async begin(): Promise<void> {
    const { bridge, events } = this;
    const { signal } = this.life;
    // What is asked for below is of the latest run, and so not for a page that is closing.
    if (!events) return;
    clearTimeout(this.silence);
    events.onTrouble("");
    if (!this.isConnected) this.followSurroundings();
    this.isConnected = true;
    const [input, outcome] = [request("input", null, signal), request("outcome", null, signal)];
    await Promise.all([input.then((values) => bridge.sendToolInput({ arguments: values })), outcome]);
    const ended = await outcome;
    await ("result" in ended ? bridge.sendToolResult(ended.result as CallToolResult) : bridge.sendToolCancelled(ended));
  }

  private followSurroundings(): void {
    const update = () => this.events && this.bridge.setHostContext(this.context());
    const sizes = new ResizeObserver(update);
    sizes.observe(this.container);
    this.life.signal.addEventListener("abort", () => sizes.disconnect());
    onThemeChange(update, this.life.signal);
  }

  /** Many pages keep a refusal to themselves, so it is shown beside them too, until the same `step` works. */
  private async report<T>(step: string, work: Promise<T>): Promise<T> {
    try {
      const value = await work;
      if (this.failedStep === step) this.events?.onTrouble("");
      return value;
    } catch (error) {
      this.failedStep = step;
      this.events?.onTrouble(messageOf(error));
      throw error;
    }
  }
}
