import * as vscode from "vscode";
import type { Backend } from "./backend/backend";
import type { Overview } from "./overview";

/** Offers the backend's gateway to the editor's chat, which then shares the running servers. */
export function registerGateway(backend: Backend, overview: Overview): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const settings = () => vscode.workspace.getConfiguration("saarthi.gateway");
  const options = () => ({ search: settings().get("search", false), leaveAskToClient: settings().get("leaveAskToEditor", false) });
  // With no servers there is nothing to offer, and the backend need not load the gateway.
  const wanted = () => settings().get("enabled", true) && overview.current && Boolean(overview.list?.servers.length);

  let announced = "";
  function announce(): void {
    const offer = wanted() ? JSON.stringify(options()) : "";
    if (offer === announced) return;
    announced = offer;
    changed.fire();
  }

  return vscode.Disposable.from(
    overview.onDidChange(announce),
    vscode.workspace.onDidChangeConfiguration(announce),
    vscode.lm.registerMcpServerDefinitionProvider("saarthi.gateway", {
      onDidChangeMcpServerDefinitions: changed.event,
      async provideMcpServerDefinitions() {
        if (!wanted()) return [];
        const { url } = await backend.request("saarthi/startGateway", options());
        return [new vscode.McpHttpServerDefinition("Saarthi", vscode.Uri.parse(url), {}, announced)];
      },
      // VS Code stores what is provided, so the token is added only when it connects.
      async resolveMcpServerDefinition({ label, version }) {
        const { url, token } = await backend.request("saarthi/startGateway", options());
        return new vscode.McpHttpServerDefinition(label, vscode.Uri.parse(url), { Authorization: `Bearer ${token}` }, version);
      },
    }),
  );
}
