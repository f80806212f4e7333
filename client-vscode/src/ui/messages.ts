import * as vscode from "vscode";
import { messageOf } from "../shared/wording";
import { inert } from "./inert";

type Offers = Record<string, () => unknown>;
type Show = (message: string, ...buttons: string[]) => Thenable<string | undefined>;

function notify(show: Show, message: string, offers: Offers): void {
  Promise.resolve(show(inert(message), ...Object.keys(offers)))
    .then((chosen) => chosen && offers[chosen]?.())
    .catch(reportFailure);
}

export function inform(message: string, offers: Offers = {}): void {
  notify(vscode.window.showInformationMessage, message, offers);
}

export function complain(message: string, offers: Offers = {}): void {
  notify(vscode.window.showErrorMessage, message, offers);
}

/** Backing out of a question or a request is no failure. */
export function reportFailure(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) complain(messageOf(error));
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
