import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { messageOf } from "../common/wording";
import { inert } from "./inert";

type Buttons = Record<string, () => unknown>;
type Show = (message: string, ...buttons: string[]) => Thenable<string | undefined>;

/** VS Code cuts a message to one line unless it has a button, so a longer one gets this. */
export const OK_BUTTON: Buttons = { OK: () => undefined };
const LINE_LENGTH = 50;

function notify(show: Show, message: string, given: Buttons): void {
  const wouldBeCut = !Object.keys(given).length && message.length > LINE_LENGTH;
  const buttons = wouldBeCut ? OK_BUTTON : given;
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

/** Whether the user chooses `action`. Unlike a dialog, it leaves the window usable however often it comes. */
export async function propose(message: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(inert(message), action, "Refuse")) === action;
}

/** Backing out of a question or a request is no failure. */
export function reportFailure(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) showError(messageOf(error), buttonsOf(error));
}

/** For a failure that a page shows: adds a message with the button for its next step, if it has one. */
export function offerNextStep(error: unknown): void {
  if (Object.keys(buttonsOf(error)).length) reportFailure(error);
}

function buttonsOf(error: unknown): Buttons {
  const action = error instanceof ResponseError && (error.data as { action?: vscode.Command } | undefined)?.action;
  if (!action) return {};
  const given: unknown[] = action.arguments ?? [];
  return { [action.title]: () => vscode.commands.executeCommand(action.command, ...given) };
}

/** Returns only if the user chooses `action`. A dialog's first button is its default, so that one is harmless. */
export async function confirm(question: string, detail: string, action: string, harmless = "Keep"): Promise<void> {
  const chosen = await vscode.window.showWarningMessage(inert(question), { modal: true, detail }, harmless, action);
  if (chosen !== action) throw new vscode.CancellationError();
}

export async function withProgress<T>(
  title: string,
  work: (cancellation: vscode.CancellationToken, report: (message: string) => void) => Promise<T>,
  { cancellable = true } = {},
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable };
  return vscode.window.withProgress(options, (progress, cancellation) =>
    work(cancellation, (message) => progress.report({ message: inert(message) })),
  );
}
