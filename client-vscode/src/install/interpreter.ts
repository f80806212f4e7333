// Which Python runs the backend: the one in the user's setting, or else a private environment.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { withProgress } from "../ui/messages";
import { Environments } from "./environments";
import { pythonIn } from "./installer";

export interface Interpreter {
  python: string;
  /** The folder of the private environment. Absent for the Python that the setting names. */
  environment?: string;
}

/** On a first start, or with `reinstall`, this sets up the private environment. */
export async function findInterpreter(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  reinstall: boolean,
): Promise<Interpreter> {
  const configured = vscode.workspace.getConfiguration("saarthi").get("python", "").trim();
  if (configured) return { python: configured };
  const environments = await Environments.open(join(context.extensionPath, "bundled"), context.globalStorageUri.fsPath);
  const latest = await environments.latest();
  const environment = latest && !reinstall ? latest : await install(environments, log, latest);
  return { python: pythonIn(environment), environment };
}

function install(environments: Environments, log: vscode.LogOutputChannel, unwanted?: string): Promise<string> {
  return withProgress("Setting up Saarthi MCP", async (cancellation, report) => {
    const abort = new AbortController();
    cancellation.onCancellationRequested(() => abort.abort());
    try {
      return await environments.install({ signal: abort.signal, report, log: (text) => log.info(text) }, unwanted);
    } catch (error) {
      throw abort.signal.aborted ? new Error("Setting up the backend was cancelled.") : error;
    }
  });
}

/** Points the lasting link here, and removes old environments, in the background. What fails is tried again at the next start. */
export function tidyEnvironments({ python, environment }: Interpreter, log: vscode.LogOutputChannel): void {
  if (!environment) return;
  const words = ["-I", "-m", "saarthi_mcp.environments", environment];
  execFile(python, words, { cwd: homedir(), windowsHide: true }, (error, report) => {
    if (report) log.info(report.trim());
    if (error) log.warn(error.message);
  });
}
