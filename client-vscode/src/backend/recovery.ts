// What the user can do about a backend that is not running.
import * as vscode from "vscode";
import { showError } from "../ui/messages";
import type { Backend } from "./backend";

export const RECOVERY_ACTIONS = [
  { title: "Try Again", icon: "debug-restart", command: "saarthi.restartBackend", arguments: [] },
  { title: "Show Log", icon: "output", command: "saarthi.showBackendLog", arguments: [] },
  {
    title: "Python Setting",
    icon: "settings-gear",
    command: "workbench.action.openSettings",
    arguments: ["saarthi.python"],
  },
];

/** Notifies only while the sidebar is hidden. The sidebar shows the same, and clears it once the backend runs again. */
export function announceStops(backend: Backend, sidebar: { visible: boolean }): vscode.Disposable {
  const buttons = RECOVERY_ACTIONS.map(
    (action) => [action.title, () => vscode.commands.executeCommand(action.command, ...action.arguments)] as const,
  );
  return backend.onDidChangeStatus((status) => {
    if (status.phase === "stopped" && !sidebar.visible) showError(status.reason, Object.fromEntries(buttons));
  });
}
