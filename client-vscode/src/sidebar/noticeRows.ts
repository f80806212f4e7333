// Rows above the servers, about what concerns all of them.
import * as vscode from "vscode";
import { RECOVERY_ACTIONS } from "../backend/recovery";
import type { ServerList } from "../common/protocol";
import { openingCommand } from "../ui/files";
import { oneLine } from "../common/wording";
import { ERROR_ICON, icon, Row, rowId, warningIcon } from "./row";

export function recoveryRows(): Row[] {
  return RECOVERY_ACTIONS.map(
    (action) => new Row({ id: action.title, label: action.title, icon: icon(action.icon), click: action }),
  );
}

export function noticeRows({ faults, settings }: ServerList): Row[] {
  const rows = faults.map(({ uri, range, message, headline = message }, index) => {
    const click = openingCommand(uri, range.start);
    return new Row({ id: rowId("fault", index), label: oneLine(headline), tooltip: message, icon: ERROR_ICON, click });
  });
  if (!vscode.workspace.isTrusted) {
    const click = { command: "workbench.trust.manage", arguments: [] };
    rows.push(new Row({ id: "restricted", label: "Manage Workspace Trust", icon: warningIcon("shield"), click }));
  }
  if (!settings.enabled) {
    rows.push(
      new Row({
        id: "off",
        label: "MCP servers are off",
        description: "click to enable",
        icon: warningIcon("debug-pause"),
        click: "saarthi.toggleEnabled",
      }),
    );
  }
  return rows;
}
