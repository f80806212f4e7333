import { randomUUID } from "node:crypto";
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

/** Runs a file's checks, and shows each result as it comes. */
export class FileRunner {
  private readonly listeners = new Map<string, (result: CheckResult) => void>();

  constructor(private readonly backend: Backend) {
    backend.onNotification("saarthi/didRunCheck", ({ runId, result }) => this.listeners.get(runId)?.(result));
  }

  async run(run: vscode.TestRun, item: vscode.TestItem, names: string[]): Promise<void> {
    const waiting = names.flatMap((name) => item.children.get(checkId(name)) ?? []);
    const startNext = () => waiting[0] && run.started(waiting[0]);
    const runId = randomUUID();
    this.listeners.set(runId, (result) => {
      const index = waiting.findIndex((each) => each.id === checkId(result.name));
      // A fault of the whole file comes as one result, under no check's name.
      report(run, index < 0 ? item : waiting.splice(index, 1)[0]!, result);
      startNext();
    });
    for (const check of waiting) run.enqueued(check);
    startNext();
    try {
      if (vscode.workspace.textDocuments.some((each) => each.isDirty && each.uri.toString() === item.uri?.toString()))
        throw new Error("This file has unsaved changes. Save it, and run its checks again.");
      await this.backend.request("saarthi/runChecks", { file: item.id, names, runId }, { cancellation: run.token });
    } catch (error) {
      if (error instanceof vscode.CancellationError) return;
      for (const each of waiting.length ? waiting : [item]) run.errored(each, new vscode.TestMessage(messageOf(error)));
      offerNextStep(error);
    } finally {
      this.listeners.delete(runId);
    }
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
