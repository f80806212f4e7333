import * as vscode from "vscode";
import { messageOf } from "../wording";
import { ERROR_ICON, Row, rowId } from "./row";

/** A tree view of rows. */
export class RowView implements vscode.TreeDataProvider<Row> {
  readonly view: vscode.TreeView<Row>;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(
    id: string,
    private readonly roots: () => Row[] | Promise<Row[]>,
    { showCollapseAll = false } = {},
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this, showCollapseAll, manageCheckboxStateManually: true });
    this.view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row, state] of items) {
        const { checkbox } = row.options;
        if (checkbox) await vscode.commands.executeCommand(checkbox.command, row, state === vscode.TreeItemCheckboxState.Checked);
      }
      // The box has already flipped, even if the change was refused.
      this.refresh();
    });
  }

  refresh(): void {
    this.changed.fire();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row.toTreeItem();
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    try {
      const rows = (await (parent ? parent.options.children?.() : this.roots())) ?? [];
      for (const row of rows) row.parent = parent;
      return rows;
    } catch (error) {
      return [new Row({ id: rowId("failure", parent?.options.id), label: messageOf(error), icon: ERROR_ICON })];
    }
  }
}
