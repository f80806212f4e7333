// The APIs through which an extension gives MCP servers to the chat. VS Code's came with 1.101, so the types of the
// oldest supported version lack it, as do some editors that are built on VS Code. Cursor has one of its own.
import * as vscode from "vscode";
import type { EditorInfo } from "../common/protocol";

/** An editor's chat, behind either API. */
export interface Chat extends vscode.Disposable {
  api: EditorInfo["chat"];
  setOffered(offered: boolean): void;
  /** Says that the lists which the editor has kept are out of date. */
  outdate?(): void;
}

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
  McpHttpServerDefinition: new (
    label: string,
    uri: vscode.Uri,
    headers: Record<string, string>,
    version: string,
  ) => ServerDefinition;
  cursor?: {
    mcp?: {
      registerServer(config: { name: string; server: { url: string; headers: Record<string, string> } }): unknown;
      unregisterServer(name: string): unknown;
    };
  };
}

/** Using it throws in an editor that lacks it. */
export const mcpApi = vscode as unknown as McpApi;
