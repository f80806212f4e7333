import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Endpoint } from "../common/protocol";
import { SERVER_LABEL } from "./confirmation";
import { type Chat, mcpApi } from "./editorApi";

/** Throws in an editor that lacks VS Code's API. */
export function vscodeChat(startGateway: () => Promise<Endpoint>, onConnect: () => void): Chat {
  const changed = new vscode.EventEmitter<void>();
  let offered = false;
  // VS Code keeps the lists across reloads, for as long as the version is the same. They may have changed meanwhile.
  let version = randomUUID();

  function outdate(): void {
    version = randomUUID();
    changed.fire();
  }

  const registration = mcpApi.lm.registerMcpServerDefinitionProvider("saarthi.gateway", {
    onDidChangeMcpServerDefinitions: changed.event,
    async provideMcpServerDefinitions() {
      if (!offered) return [];
      const { url } = await startGateway();
      return [new mcpApi.McpHttpServerDefinition(SERVER_LABEL, vscode.Uri.parse(url), {}, version)];
    },
    // VS Code stores what is provided, so the token is added only when it connects.
    async resolveMcpServerDefinition({ label }) {
      const { url, token } = await startGateway();
      onConnect();
      const headers = { Authorization: `Bearer ${token}` };
      return new mcpApi.McpHttpServerDefinition(label, vscode.Uri.parse(url), headers, version);
    },
  });

  return {
    api: "vscode",
    outdate,
    setOffered(wanted) {
      offered = wanted;
      outdate();
    },
    dispose: () => void registration.dispose(),
  };
}
