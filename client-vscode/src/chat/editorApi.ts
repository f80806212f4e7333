// The part of VS Code's API through which an extension gives MCP servers to the chat. It came with VS Code 1.101, so
// the types of the oldest supported version lack it, as do some editors that are built on VS Code.
import * as vscode from "vscode";

export interface ServerDefinition {
  label: string;
}

export interface ServerDefinitionProvider {
  onDidChangeMcpServerDefinitions: vscode.Event<void>;
  provideMcpServerDefinitions(): Promise<ServerDefinition[]>;
  resolveMcpServerDefinition(definition: ServerDefinition): Promise<ServerDefinition>;
}

interface McpApi {
  lm: { registerMcpServerDefinitionProvider(id: string, provider: ServerDefinitionProvider): vscode.Disposable };
  McpHttpServerDefinition: new (label: string, uri: vscode.Uri, headers?: Record<string, string>) => ServerDefinition;
}

/** Using it throws in an editor that lacks it. */
export const mcpApi = vscode as unknown as McpApi;
