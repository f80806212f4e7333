import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { CheckFailure, CheckResult, SavedCheckFile } from "../common/protocol";
import { messageOf, oneLine } from "../common/wording";
import { offerNextStep } from "../ui/messages";
import { checkId, editorRange } from "./items";

/** The names of the checks that a request asks for. Undefined if it asks for nothing of this file. */
export function namesIn({ include, exclude = [] }: vscode.TestRunRequest, file: SavedCheckFile): string[] | undefined {
  const covers = (items: readonly vscode.TestItem[], name?: string) =>
    items.some(({ id, parent }) => id === file.uri || (parent?.id === file.uri && id === checkId(name ?? "")));
  const isWanted = (name?: string) => (!include || covers(include, name)) && !covers(exclude, name);
  const names = file.checks.map((check) => check.name).filter(isWanted);
  return names.length || (file.error && isWanted()) ? names : undefined;
}

export async function runFile(
  backend: Backend,
  run: vscode.TestRun,
  item: vscode.TestItem,
  names: string[],
): Promise<void> {
  const checks = names.flatMap((name) => item.children.get(checkId(name)) ?? []);
  for (const check of checks) run.started(check);
  try {
    const asked = { file: item.id, names };
    const { results } = await backend.request("saarthi/runChecks", asked, { cancellation: run.token });
    // A fault of the whole file comes as one result, under no check's name.
    for (const result of results) report(run, item.children.get(checkId(result.name)) ?? item, result);
  } catch (error) {
    if (error instanceof vscode.CancellationError) return;
    for (const each of checks.length ? checks : [item]) run.errored(each, new vscode.TestMessage(messageOf(error)));
    offerNextStep(error);
  }
}

function report(run: vscode.TestRun, item: vscode.TestItem, { status, failures, seconds }: CheckResult): void {
  const messages = failures.map((failure) => messageFor(item, failure));
  const lines = [`${status.padEnd(8)}${item.label}`, ...failures.map(({ message }) => `        ${oneLine(message)}`)];
  // The output is a terminal, which a name or a server's text must not control.
  for (const line of lines) run.appendOutput(`${line.replace(/\p{Cc}/gu, " ")}\r\n`, undefined, item);
  if (status === "passed") run.passed(item, seconds * 1000);
  else if (status === "failed") run.failed(item, messages, seconds * 1000);
  // A skipped test cannot say why.
  else run.errored(item, messages, seconds * 1000);
}

function messageFor({ uri }: vscode.TestItem, { message, expected, actual, range }: CheckFailure): vscode.TestMessage {
  const shown =
    expected === undefined
      ? new vscode.TestMessage(actual ? `${message}\n${actual}` : message)
      : vscode.TestMessage.diff(message, expected, actual ?? "");
  shown.location = uri && new vscode.Location(uri, editorRange(range));
  return shown;
}
