import * as vscode from "vscode";
import { fromJson, toJson } from "../common/exactJson";
import { messageOf } from "../common/wording";
import { offerNextStep } from "../ui/messages";
import type { FromPage, PageActions, PageData, PageKind, ToPage } from "../common/pageContract";
import { pageHtml } from "./pageHtml";
import { Replies, type RequestHandlers } from "./replies";

type Handlers<A> = { [N in keyof A]: A[N] extends (...given: infer P) => void ? (...given: P) => unknown : never };

export interface PageOptions<K extends PageKind> {
  kind: K;
  title: string;
  data: PageData<K>;
  actions: Handlers<PageActions<K>>;
  /** With these, it can draw a tool's own page. */
  appRequests?: RequestHandlers;
  column?: vscode.ViewColumn;
  /** The keys keep going where they went. */
  keepFocus?: boolean;
}

/** A webview that draws `data`, and calls `actions`. What an action throws is shown on the page. */
export class Page<K extends PageKind> {
  data: PageData<K>;
  readonly closed: Promise<void>;
  /** For the requests whose answers only this page would show. */
  readonly closing: vscode.CancellationToken;
  /** Comes when it is first closed, or covered by another tab. */
  readonly outOfSight: Promise<void>;
  private panel: vscode.WebviewPanel | undefined;
  private readonly replies: Replies;

  constructor(
    context: vscode.ExtensionContext,
    private readonly options: PageOptions<K>,
  ) {
    const assets = vscode.Uri.joinPath(context.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      `saarthi.${options.kind}`,
      options.title,
      { viewColumn: options.column ?? vscode.ViewColumn.Active, preserveFocus: options.keepFocus },
      {
        enableScripts: true,
        retainContextWhenHidden: true,
        localResourceRoots: [assets],
      },
    );
    this.panel = panel;
    this.data = options.data;
    this.replies = new Replies(options.appRequests ?? {}, (message) => this.post(message));
    this.closed = new Promise((resolve) =>
      panel.onDidDispose(() => {
        this.panel = undefined;
        this.replies.cancelAll();
        resolve();
      }),
    );
    const closing = new vscode.CancellationTokenSource();
    this.closing = closing.token;
    void this.closed.then(() => closing.cancel());
    const covered = new Promise<void>((resolve) => panel.onDidChangeViewState(() => panel.visible || resolve()));
    this.outOfSight = Promise.race([this.closed, covered]);
    panel.webview.onDidReceiveMessage((text: string) => this.receive(fromJson(text) as FromPage));
    panel.webview.html = pageHtml(panel.webview, assets, options.appRequests !== undefined);
  }

  update(changes: Partial<PageData<K>>): void {
    this.data = { ...this.data, ...changes };
    this.post({ type: "show", kind: this.options.kind, data: this.data });
  }

  reveal(): void {
    this.panel?.reveal();
  }

  close(): void {
    this.panel?.dispose();
  }

  /** Disposing of the last page in a group leaves the focus nowhere. Closing its tab gives that back. */
  async closeTab(): Promise<void> {
    const { kind, title } = this.options;
    const group = vscode.window.tabGroups.all.find((each) => each.viewColumn === this.panel?.viewColumn);
    const tabs = group?.tabs.filter(
      ({ input, label }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(kind) && label === title,
    );
    try {
      if (tabs?.length === 1) await vscode.window.tabGroups.close(tabs, false);
    } finally {
      this.close();
    }
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(toJson(message));
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.type === "request") return this.replies.answer(message);
    if (message.type === "cancel") return this.replies.cancel(message.id);
    if (message.type === "loaded") {
      // VS Code loads a page anew when its tab moves to another window.
      this.replies.cancelAll();
      return this.update({});
    }
    const actions = this.options.actions as Record<string, (argument: unknown) => unknown>;
    try {
      if (Object.hasOwn(actions, message.name)) await actions[message.name]?.(message.argument);
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) this.post({ type: "failure", message: messageOf(error) });
      offerNextStep(error);
    }
    this.post({ type: "settled", name: message.name });
  }
}
