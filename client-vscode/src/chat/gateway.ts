import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";
import { reportFailure } from "../ui/messages";

/** Offers the backend's gateway to the editor's chat, which then shares the running servers. */
export function registerGateway(backend: Backend, overview: Overview): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const settings = () => vscode.workspace.getConfiguration("saarthi.gateway");
  let offered = false;

  function serve() {
    const options = {
      search: settings().get("search", false),
      leaveAskToClient: settings().get("leaveAskToEditor", false),
    };
    return backend.request("saarthi/startGateway", options);
  }

  function updateOffer(): void {
    // Until there is a server, the backend need not load the gateway.
    const wanted =
      settings().get("enabled", true) && overview.current && (offered || Boolean(overview.list?.servers.length));
    if (wanted === offered) return;
    offered = wanted;
    changed.fire();
  }

  return vscode.Disposable.from(
    overview.onDidChange(updateOffer),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("saarthi.gateway")) return;
      updateOffer();
      // The gateway announces its new tools over the open connection.
      if (offered) serve().catch(reportFailure);
    }),
    vscode.lm.registerMcpServerDefinitionProvider("saarthi.gateway", {
      onDidChangeMcpServerDefinitions: changed.event,
      async provideMcpServerDefinitions() {
        return offered ? [new vscode.McpHttpServerDefinition("Saarthi", vscode.Uri.parse((await serve()).url))] : [];
      },
      // VS Code stores what is provided, so the token is added only when it connects.
      async resolveMcpServerDefinition({ label }) {
        const { url, token } = await serve();
        return new vscode.McpHttpServerDefinition(label, vscode.Uri.parse(url), { Authorization: `Bearer ${token}` });
      },
    }),
  );
}
