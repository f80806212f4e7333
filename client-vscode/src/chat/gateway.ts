import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";
import { messageOf } from "../common/wording";
import { reportFailure } from "../ui/messages";
import { mcpApi } from "./editorApi";

/**
 * Offers the backend's gateway to the editor's chat, which then shares the running servers.
 * Gives undefined in an editor that takes no MCP servers from extensions.
 */
export function offerGatewayToChat(backend: Backend, overview: Overview): vscode.Disposable | undefined {
  const changed = new vscode.EventEmitter<void>();
  const settings = () => vscode.workspace.getConfiguration("saarthi.gateway");
  let offered = false;

  function startGateway() {
    const options = {
      search: settings().get("search", false),
      leaveAskToClient: settings().get("leaveAskToEditor", false),
    };
    return backend.request("saarthi/startGateway", options);
  }

  function updateOffer(): void {
    // Until there has been a server, the backend need not load the gateway.
    const needed = offered || Boolean(overview.list?.servers.length);
    const wanted = needed && overview.current && settings().get("enabled", true);
    if (wanted === offered) return;
    offered = wanted;
    changed.fire();
  }

  let registration: vscode.Disposable;
  try {
    registration = mcpApi.lm.registerMcpServerDefinitionProvider("saarthi.gateway", {
      onDidChangeMcpServerDefinitions: changed.event,
      async provideMcpServerDefinitions() {
        if (!offered) return [];
        const { url } = await startGateway();
        return [new mcpApi.McpHttpServerDefinition("Saarthi", vscode.Uri.parse(url))];
      },
      // VS Code stores what is provided, so the token is added only when it connects.
      async resolveMcpServerDefinition({ label }) {
        const { url, token } = await startGateway();
        return new mcpApi.McpHttpServerDefinition(label, vscode.Uri.parse(url), { Authorization: `Bearer ${token}` });
      },
    });
  } catch (error) {
    // Asking whether the function exists is not enough: an editor may have it, and refuse it as a proposed API.
    backend.log.info(`This editor takes no MCP servers from extensions: ${messageOf(error)}`);
    return undefined;
  }

  return vscode.Disposable.from(
    registration,
    overview.onDidChange(updateOffer),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("saarthi.gateway")) return;
      updateOffer();
      // A running gateway takes the new options, and announces its new tools over the open connection.
      if (offered) startGateway().catch(reportFailure);
    }),
  );
}
