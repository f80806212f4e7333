import * as vscode from "vscode";
import { messageOf } from "../common/wording";
import { ERROR_ICON, Row, rowId } from "./row";

const REDRAW_CHECK_MS = 1500;

/**
 * A tree view of rows. While VS Code redraws a row it forgets the rows under it, and a click on one is lost.
 * So a refresh first loads everything, and then redraws only what differs.
 */
export class RowView implements vscode.TreeDataProvider<Row> {
  readonly view: vscode.TreeView<Row>;
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly root: Row;
  private readonly drawnChildren = new WeakMap<Row, Promise<Row[]>>();
  private readonly collapsed = new WeakSet<Row>();
  /** Rows that VS Code has drawn, and whose children it has not asked for since. */
  private readonly childrenDue = new WeakSet<Row>();
  private refreshing = Promise.resolve();
  private refreshQueued = false;

  constructor(id: string, roots: () => Row[] | Promise<Row[]>, { showCollapseAll = false } = {}) {
    this.root = new Row({ id, label: id, children: roots });
    this.view = vscode.window.createTreeView(id, {
      treeDataProvider: this,
      showCollapseAll,
      manageCheckboxStateManually: true,
    });
    this.view.onDidCollapseElement(({ element }) => this.collapsed.add(element));
    this.view.onDidExpandElement(({ element }) => this.collapsed.delete(element));
    this.view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row, state] of items) await this.toggle(row, state === vscode.TreeItemCheckboxState.Checked);
    });
  }

  refresh(): void {
    if (this.refreshQueued) return;
    this.refreshQueued = true;
    this.refreshing = this.refreshing.then(async () => {
      this.refreshQueued = false;
      const stale = await this.update(this.root);
      if (stale.length) this.redraw(stale);
    });
  }

  /** Setting a message, even the same one, makes VS Code put off a pending redraw. */
  showMessage(message: string | undefined): void {
    if (this.view.message !== message) this.view.message = message;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    this.childrenDue.add(row);
    return row.toTreeItem();
  }

  getParent(row: Row): Row | undefined {
    return row.parent === this.root ? undefined : row.parent;
  }

  getChildren(parent = this.root): Promise<Row[]> {
    this.childrenDue.delete(parent);
    const children = this.drawnChildren.get(parent) ?? load(parent);
    this.drawnChildren.set(parent, children);
    return children;
  }

  /**
   * If a row or the whole view is redrawn just as it opens, VS Code keeps the children from before, and asks for no
   * more. It reports nothing, so the only sign is that its request for them does not come.
   */
  private redraw(rows: Row[]): void {
    this.announce(rows);
    setTimeout(() => {
      const open = rows.filter((row) => this.drawnChildren.has(row) && !this.collapsed.has(row));
      const skipped = open.filter((row) => this.childrenDue.has(row));
      if (skipped.length && this.view.visible) this.announce(skipped);
    }, REDRAW_CHECK_MS);
  }

  private announce(rows: Row[]): void {
    const wholeView = rows.includes(this.root);
    if (wholeView) this.childrenDue.add(this.root);
    this.changed.fire(wholeView ? undefined : rows);
  }

  private async toggle(row: Row, checked: boolean): Promise<void> {
    const { checkbox } = row.options;
    if (!checkbox) return;
    // VS Code has already flipped the box. If the change is refused, the refresh flips it back.
    checkbox.checked = checked;
    await vscode.commands.executeCommand(checkbox.command, row, checked);
    this.refresh();
  }

  /** Brings the rows under `parent` up to date in place, and gives those to redraw. */
  private async update(parent: Row): Promise<Row[]> {
    const drawn = await this.drawnChildren.get(parent);
    if (!drawn) return [];
    const byId = new Map(drawn.map((row) => [row.options.id, row]));
    const stale: Row[] = [];
    const rows = (await load(parent)).map((fresh) => {
      const row = byId.get(fresh.options.id) ?? fresh;
      if (row.appearance() !== fresh.appearance()) stale.push(row);
      row.options = fresh.options;
      return row;
    });
    this.drawnChildren.set(parent, Promise.resolve(rows));
    const deeper = await Promise.all(rows.map((row) => this.update(row)));
    const sameRows = rows.length === drawn.length && rows.every((row, index) => row === drawn[index]);
    return sameRows ? [...stale, ...deeper.flat()] : [parent];
  }
}

async function load(parent: Row): Promise<Row[]> {
  let rows: Row[];
  try {
    rows = (await parent.options.children?.()) ?? [];
  } catch (error) {
    rows = [new Row({ id: rowId("failure", parent.options.id), label: messageOf(error), icon: ERROR_ICON })];
  }
  for (const row of rows) row.parent = parent;
  return rows;
}
