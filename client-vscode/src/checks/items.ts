// Saved checks as the Testing view's items. A file's id is its URI, and a check's is its name.
import { posix } from "node:path";
import * as vscode from "vscode";
import type { Range, SavedCheckFile } from "../common/protocol";
import { joined, oneLine } from "../common/wording";
import { inert } from "../ui/inert";

const CHECK_ID_PREFIX = "check:";

export const editorRange = ({ start, end }: Range) =>
  new vscode.Range(start.line, start.character, end.line, end.character);

/** VS Code refuses an id with a NUL in it. */
export const checkId = (name: string) => CHECK_ID_PREFIX + JSON.stringify(name);

export function showFiles(controller: vscode.TestController, files: SavedCheckFile[]): void {
  controller.items.replace(files.map((file) => fileItem(controller, file)));
}

function fileItem(controller: vscode.TestController, file: SavedCheckFile): vscode.TestItem {
  const uri = vscode.Uri.parse(file.uri);
  const item = controller.createTestItem(file.uri, inert(posix.basename(uri.path)), uri);
  const hasSeveralFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const folder = hasSeveralFolders ? vscode.workspace.getWorkspaceFolder(uri)?.name : undefined;
  item.description = file.scope === "global" ? "global" : folder;
  item.error = file.error && inert(file.error);
  item.children.replace(
    file.checks.map((check) => {
      const child = controller.createTestItem(checkId(check.name), inert(oneLine(check.name)), uri);
      child.description = inert(joined([check.server, check.tool]));
      child.range = editorRange(check.range);
      child.error = check.error && inert(check.error);
      return child;
    }),
  );
  return item;
}
