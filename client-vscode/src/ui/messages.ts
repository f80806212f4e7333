import * as vscode from "vscode";
import { messageOf } from "../common/wording";
import { inert } from "./inert";

type Buttons = Record<string, () => unknown>;
type Show = (message: string, ...buttons: string[]) => Thenable<string | undefined>;

/** VS Code cuts a message to one line unless it has a button. */
export const OK_BUTTON: Buttons = { OK: () => undefined };

function notify(show: Show, message: string, buttons: Buttons): void {
  Promise.resolve(show(inert(message), ...Object.keys(buttons)))
    .then((chosen) => chosen && buttons[chosen]?.())
    .catch(reportFailure);
}

export function inform(message: string, buttons: Buttons = {}): void {
  notify(vscode.window.showInformationMessage, message, buttons);
}

export function warn(message: string, buttons: Buttons = {}): void {
  notify(vscode.window.showWarningMessage, message, buttons);
}

export function showError(message: string, buttons: Buttons = {}): void {
  notify(vscode.window.showErrorMessage, message, buttons);
}

/** Backing out of a question or a request is no failure. */
export function reportFailure(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) showError(messageOf(error));
}

/** Returns only if the user chooses `action`. A dialog's first button is its default, so that one is harmless. */
export async function confirm(question: string, detail: string, action: string, harmless = "Keep"): Promise<void> {
  const chosen = await vscode.window.showWarningMessage(inert(question), { modal: true, detail }, harmless, action);
  if (chosen !== action) throw new vscode.CancellationError();
}

export async function withProgress<T>(
  title: string,
  work: (cancellation: vscode.CancellationToken, report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, cancellation) =>
    work(cancellation, (message) => progress.report({ message: inert(message) })),
  );
}
