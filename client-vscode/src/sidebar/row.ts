import * as vscode from "vscode";
import type { AgentStatus, Json, PastCall, Question, Server, Tool } from "../common/protocol";

/** What a row stands for. A command that is run from the row acts on it without asking. */
export interface Subject {
  server?: Server;
  tool?: Tool;
  resource?: Json;
  prompt?: Json;
  call?: PastCall;
  agent?: AgentStatus;
  question?: Question;
}

export interface RowOptions extends Subject {
  id: string;
  label: string;
  description?: string;
  /** Read out in place of the description, for one that leaves something to the icon or puts it last. */
  spoken?: string;
  /** A plain string, as Markdown would let a server's text become links and images. */
  tooltip?: string;
  icon?: vscode.ThemeIcon;
  /** Each becomes `saarthi-<flag>` in the `when` clauses of package.json. */
  flags?: (string | false | undefined)[];
  /** Run on a click, with the row as its argument unless it has its own. */
  click?: string | { command: string; arguments: unknown[] };
  checkbox?: { label: string; checked: boolean; command: string };
  children?: () => Row[] | Promise<Row[]>;
  expanded?: boolean;
}

export class Row {
  parent: Row | undefined;

  constructor(public options: RowOptions) {}

  /** Equal for rows that look and act the same. */
  appearance(): string {
    return JSON.stringify(this.toTreeItem(), (_, value: unknown) => (value === this ? "this row" : value));
  }

  toTreeItem(): vscode.TreeItem {
    const { id, label, description, spoken = description, tooltip, icon, flags = [], checkbox } = this.options;
    const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
    return {
      id,
      label,
      description,
      tooltip,
      iconPath: icon,
      collapsibleState: this.collapsibleState(),
      contextValue: flags.flatMap((flag) => (flag ? `saarthi-${flag}` : [])).join(" "),
      command: this.clickCommand(),
      accessibilityInformation: { label: spoken ? `${label}, ${spoken}` : label },
      checkboxState: checkbox && {
        state: checkbox.checked ? Checked : Unchecked,
        tooltip: checkbox.label,
        accessibilityInformation: { label: checkbox.label },
      },
    };
  }

  private collapsibleState(): vscode.TreeItemCollapsibleState {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    if (!this.options.children) return None;
    return this.options.expanded ? Expanded : Collapsed;
  }

  private clickCommand(): vscode.Command | undefined {
    const { label: title, click } = this.options;
    if (typeof click === "string") return { title, command: click, arguments: [this] };
    return click && { title, ...click };
  }
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

export const ERROR_ICON = icon("error", "problemsErrorIcon.foreground");

export function warningIcon(name: string): vscode.ThemeIcon {
  return icon(name, "problemsWarningIcon.foreground");
}

/** Names from servers can hold any character, so the parts of an id are not simply joined. */
export function rowId(...parts: unknown[]): string {
  return JSON.stringify(parts);
}
