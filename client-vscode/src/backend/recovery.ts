// Ways forward for a backend that is not running.
import * as vscode from "vscode";
import { complain } from "../ui/messages";
import type { Backend } from "./backend";

export const WAYS_FORWARD = [
  { title: "Try Again", icon: "debug-restart", command: "saarthi.restartBackend", arguments: [] },
  { title: "Show Log", icon: "output", command: "saarthi.showBackendLog", arguments: [] },
  {
    title: "Python Setting",
    icon: "settings-gear",
    command: "workbench.action.openSettings",
    arguments: ["saarthi.python"],
  },
];

/** The sidebar shows a fault too, and unlike a notification stops showing it once it is mended. */
export function announceFaults(backend: Backend, sidebar: { visible: boolean }): vscode.Disposable {
  const offers = WAYS_FORWARD.map(
    (way) => [way.title, () => vscode.commands.executeCommand(way.command, ...way.arguments)] as const,
  );
  return backend.onDidChangeStatus((status) => {
    if (status.phase === "stopped" && !sidebar.visible) complain(status.fault, Object.fromEntries(offers));
  });
}
