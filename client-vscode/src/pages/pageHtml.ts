import * as vscode from "vscode";

/**
 * A frame made from text inherits the policy of the page around it, and can only narrow that. So this has to allow all
 * that a tool's page might declare. The frame then adds the policy that the backend made for it.
 */
function policyAroundApps(ownFiles: string): string[] {
  return [`default-src 'unsafe-inline' ${ownFiles} data: blob: http: https: ws: wss:`, "object-src 'none'"];
}

function strictPolicy(ownFiles: string, nonce: string): string[] {
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${ownFiles}`,
    `font-src ${ownFiles}`,
    "img-src data:",
    "media-src data:",
    "base-uri 'none'",
  ];
}

/** Holds nothing from a server: all data arrives as messages, and outside an app's frame is drawn as text. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, drawsApps: boolean): string {
  const nonce = crypto.randomUUID();
  const bundle = webview.asWebviewUri(vscode.Uri.joinPath(assets, drawsApps ? "app-runner" : "webview")).toString();
  const policy = drawsApps ? policyAroundApps(webview.cspSource) : strictPolicy(webview.cspSource, nonce);
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}; form-action 'none'">
<link rel="stylesheet" href="${bundle}.css">
</head>
<body><main></main><script nonce="${nonce}" src="${bundle}.js"></script></body>
</html>`;
}
