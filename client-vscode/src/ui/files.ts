import * as vscode from "vscode";
import type { Position } from "../common/protocol";

/**
 * `window.showTextDocument` would keep the document alive for minutes after its tab closes. The backend would go on
 * checking that stale text in place of the file.
 */
export function openingCommand(uri: string, at?: Position): { command: string; arguments: unknown[] } {
  const selection = at && new vscode.Range(at.line, at.character, at.line, at.character);
  return { command: "vscode.open", arguments: [vscode.Uri.parse(uri), { selection }] };
}

export async function openFile(uri: string, at?: Position): Promise<void> {
  const { command, arguments: given } = openingCommand(uri, at);
  await vscode.commands.executeCommand(command, ...given);
}
