import { join } from "node:path";
import * as vscode from "vscode";
import { withProgress } from "../ui/messages";
import { Environment } from "./environments";

export function configuredPython(): string {
  return vscode.workspace.getConfiguration("saarthi").get("python", "").trim();
}

export function privateEnvironment(context: vscode.ExtensionContext): Promise<Environment> {
  return Environment.locate(join(context.extensionPath, "bundled"), context.globalStorageUri.fsPath);
}

/** The Python that runs the backend. On a first start, this sets it up. */
export async function findInterpreter(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string> {
  if (configuredPython()) return configuredPython();
  const environment = await privateEnvironment(context);
  if (!environment.ready) {
    await withProgress("Setting up Saarthi MCP", async (cancellation, report) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort());
      await environment
        .setUp({ signal: abort.signal, report, log: (text) => log.info(text) })
        .catch((error: unknown) => {
          throw abort.signal.aborted ? new Error("Setting up the backend was cancelled.") : error;
        });
    });
  }
  return environment.python;
}
