// Which Python runs the backend: the one in the user's setting, or else a private environment.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { withProgress } from "../ui/messages";
import { Environments, hasExtra } from "./environments";
import { type InstallProgress, pythonIn } from "./installer";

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
  const configured = configuredPython();
  if (configured) return { python: configured };
  const environments = await openEnvironments(context);
  const latest = await environments.latest();
  const install = () =>
    showInstall("Setting up Saarthi MCP", log, (progress) => environments.install(progress, latest));
  const environment = latest && !reinstall ? latest : await install();
  return { python: pythonIn(environment), environment };
}

/** Makes another environment beside the running one, which the backend's next start takes. */
export async function installSemanticExtra(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const environments = await openEnvironments(context);
  await showInstall(
    "Installing search by meaning",
    log,
    (progress) => environments.installSemanticExtra(progress),
    new vscode.CancellationError(),
  );
}

export async function hasSemanticExtra(context: vscode.ExtensionContext): Promise<boolean> {
  const latest = await (await openEnvironments(context)).latest();
  return latest !== undefined && hasExtra(latest);
}

export async function keepSemanticExtra(context: vscode.ExtensionContext, keep: boolean): Promise<void> {
  if (!configuredPython()) await (await openEnvironments(context)).keepSemanticExtra(keep);
}

export function configuredPython(): string {
  return vscode.workspace.getConfiguration("saarthi").get("python", "").trim();
}

function openEnvironments(context: vscode.ExtensionContext): Promise<Environments> {
  return Environments.open(join(context.extensionPath, "bundled"), context.globalStorageUri.fsPath);
}

function showInstall(
  title: string,
  log: vscode.LogOutputChannel,
  install: (progress: InstallProgress) => Promise<string>,
  ifCancelled = new Error("Setting up the backend was cancelled."),
): Promise<string> {
  return withProgress(title, async (cancellation, report) => {
    const abort = new AbortController();
    cancellation.onCancellationRequested(() => abort.abort());
    try {
      return await install({ signal: abort.signal, report, log: (text) => log.info(text) });
    } catch (error) {
      throw abort.signal.aborted ? ifCancelled : error;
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
