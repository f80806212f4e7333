import * as vscode from "vscode";
import type { Backend } from "./backend";

/** Keeps a request open until `closed`, and makes it again whenever the backend has restarted. */
export function keepFollowing(
  backend: Backend,
  closed: Promise<void>,
  follow: (cancellation: vscode.CancellationToken) => Promise<unknown>,
  onFailure: (error: unknown) => void,
): void {
  let current: vscode.CancellationTokenSource | undefined;
  function begin(): void {
    current?.cancel();
    if (!backend.running) return;
    const { token } = (current = new vscode.CancellationTokenSource());
    follow(token).catch((error) => token.isCancellationRequested || !backend.running || onFailure(error));
  }
  const restarts = backend.onDidChangeStatus(begin);
  void closed.then(() => {
    restarts.dispose();
    current?.cancel();
  });
  begin();
}
