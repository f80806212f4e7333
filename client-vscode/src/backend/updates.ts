import * as vscode from "vscode";
import { messageOf } from "../common/wording";
import type { Backend } from "./backend";
import type { Overview } from "./overview";

const HOUR_MS = 3_600_000;

/** Gives the backend a chance each hour to look for newer versions. It decides whether that is due, and allowed. */
export function checkUpdatesWhenDue(backend: Backend, overview: Overview): vscode.Disposable {
  let timer: ReturnType<typeof setTimeout> | undefined;

  function check(): void {
    if (timer || !overview.current || !overview.list?.servers.some((server) => server.fromRegistry)) return;
    timer = setTimeout(() => {
      timer = undefined;
      check();
    }, HOUR_MS);
    backend.request("saarthi/checkUpdates", { ifDue: true }).catch((error) => backend.log.error(messageOf(error)));
  }

  return vscode.Disposable.from(overview.onDidChange(check), { dispose: () => clearTimeout(timer) });
}
