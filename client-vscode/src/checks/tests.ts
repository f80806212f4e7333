import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";
import { toJson } from "../common/exactJson";
import type { SavedCheckFile } from "../common/protocol";
import { messageOf } from "../common/wording";
import { reportFailure } from "../ui/messages";
import { showFiles } from "./items";
import { FileRunner, namesIn } from "./running";

const SAVE_MS = 5_000;
const LOOK_MS = 25;

/** VS Code begins to save before a run, but does not wait for that. Nor does a second save. */
async function savedBeforeRun(): Promise<void> {
  if (!vscode.workspace.getConfiguration("testing").get("saveBeforeTest", true)) return;
  await vscode.workspace.saveAll();
  const isUnsaved = () => vscode.workspace.textDocuments.some((each) => each.isDirty && each.uri.scheme === "file");
  for (let waited = 0; isUnsaved() && waited < SAVE_MS; waited += LOOK_MS) await delay(LOOK_MS);
}

/** Puts the saved checks in the Testing view. */
export class CheckTests implements vscode.Disposable {
  /** Made with the first check, as it brings the view's icon to people who have no tests. */
  private controller: vscode.TestController | undefined;
  private files: SavedCheckFile[] = [];
  /** The requests of continuous runs. */
  private readonly standing = new Set<vscode.TestRunRequest>();
  private readonly runner: FileRunner;

  constructor(
    private readonly backend: Backend,
    overview: Overview,
    private readonly afterRun: () => void,
  ) {
    this.runner = new FileRunner(backend);
    overview.onDidChange(() => overview.current && this.refresh().catch((error) => backend.log.warn(messageOf(error))));
    backend.onNotification("saarthi/didRestart", ({ servers }) => {
      const usesOne = (file: SavedCheckFile) => file.checks.some((check) => servers.includes(check.server));
      this.markOutdated(this.files.filter(usesOne));
      // VS Code drops the results of a second run that is made for the same request.
      for (const { include, exclude, profile } of this.standing)
        this.run(new vscode.TestRunRequest(include, exclude, profile, true), usesOne).catch(reportFailure);
    });
  }

  dispose(): void {
    this.controller?.dispose();
  }

  private async refresh(): Promise<void> {
    const { files } = await this.backend.request("saarthi/listChecks", {});
    if (toJson(files) === toJson(this.files)) return;
    const revisions = new Set(files.map((file) => file.revision));
    this.markOutdated(this.files.filter((file) => !revisions.has(file.revision)));
    this.files = files;
    this.controller ??= this.createController();
    showFiles(this.controller, files);
  }

  private markOutdated(files: SavedCheckFile[]): void {
    const items = files.flatMap((file) => this.controller?.items.get(file.uri) ?? []);
    if (items.length) this.controller?.invalidateTestResults(items);
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController("saarthi.checks", "Saarthi MCP Checks");
    controller.refreshHandler = () => this.refresh();
    const begin = (request: vscode.TestRunRequest, cancellation: vscode.CancellationToken) => {
      if (!request.continuous) return this.run(request).catch(reportFailure);
      this.standing.add(request);
      cancellation.onCancellationRequested(() => this.standing.delete(request));
    };
    controller.createRunProfile("Run Checks", vscode.TestRunProfileKind.Run, begin, true, undefined, true);
    return controller;
  }

  private async run(request: vscode.TestRunRequest, fits: (file: SavedCheckFile) => boolean = () => true) {
    if (!request.continuous) await savedBeforeRun();
    await this.refresh();
    const { controller } = this;
    const chosen = this.files.filter(fits).flatMap((file) => {
      const [item, names] = [controller?.items.get(file.uri), namesIn(request, file)];
      return item && names ? [{ item, names }] : [];
    });
    if (!controller || !chosen.length) return;
    const run = controller.createTestRun(request);
    for (const { item, names } of chosen)
      if (!run.token.isCancellationRequested) await this.runner.run(run, item, names);
    run.end();
    this.afterRun();
  }
}
