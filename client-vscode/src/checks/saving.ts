import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { SaveCheckParams } from "../common/protocol";
import { openFile } from "../ui/files";

/** Opens the check at what it expects, which is the part to trim. */
export async function saveCheck(backend: Backend, call: SaveCheckParams): Promise<void> {
  const { uri, range } = await backend.request("saarthi/saveCheck", call);
  await openFile(uri);
  // An editor that was open still has the old text, where that place does not exist.
  const { document } = vscode.window.activeTextEditor ?? {};
  if (document?.uri.toString() === vscode.Uri.parse(uri).toString() && !document.isDirty)
    await vscode.commands.executeCommand("workbench.action.files.revert");
  await openFile(uri, range.start);
}
