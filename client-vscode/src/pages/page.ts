import * as vscode from "vscode";
import { fromJson, toJson } from "../common/exactJson";
import { messageOf } from "../common/wording";
import { offerNextStep } from "../ui/messages";
import type { FromPage, PageActions, PageData, PageKind, ToPage } from "../common/pageContract";

type Handlers<A> = { [N in keyof A]: A[N] extends (...given: infer P) => void ? (...given: P) => unknown : never };

export interface PageOptions<K extends PageKind> {
  kind: K;
  title: string;
  data: PageData<K>;
  actions: Handlers<PageActions<K>>;
  column?: vscode.ViewColumn;
  /** The keys keep going where they went. */
  keepFocus?: boolean;
}

/** A webview that draws `data`, and calls `actions`. What an action throws is shown on the page. */
export class Page<K extends PageKind> {
  data: PageData<K>;
  readonly closed: Promise<void>;
  /** Comes when it is first closed, or covered by another tab. */
  readonly outOfSight: Promise<void>;
  private panel: vscode.WebviewPanel | undefined;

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
    this.closed = new Promise((resolve) =>
      panel.onDidDispose(() => {
        this.panel = undefined;
        resolve();
      }),
    );
    const covered = new Promise<void>((resolve) => panel.onDidChangeViewState(() => panel.visible || resolve()));
    this.outOfSight = Promise.race([this.closed, covered]);
    panel.webview.onDidReceiveMessage((text: string) => this.receive(fromJson(text) as FromPage));
    panel.webview.html = pageHtml(panel.webview, assets);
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
    if (message.type === "loaded") return this.update({});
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

/** Holds nothing from a server: all data arrives as messages, and is drawn as text. */
function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "img-src data:",
    "media-src data:",
    "form-action 'none'",
    "base-uri 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<link rel="stylesheet" href="${asset("webview.css")}">
</head>
<body><main></main><script nonce="${nonce}" src="${asset("webview.js")}"></script></body>
</html>`;
}
