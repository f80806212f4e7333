import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { type Middleware, WorkDoneProgress } from "vscode-languageclient/node";
import type { EditorInfo, Method, Params, Result, ServerNotifications, ServerRequests } from "../common/protocol";
import type { Progress } from "../common/pageContract";
import { inform } from "../ui/messages";
import { messageOf } from "../common/wording";
import { Client } from "./client";
import { findInterpreter, type Interpreter, tidyEnvironments } from "../install/interpreter";

export type Status = { phase: "starting" | "running" } | { phase: "stopped"; reason: string };

export interface RequestOptions {
  cancellation?: vscode.CancellationToken;
  onProgress?: (progress: Progress) => void;
}

const START_LIMIT_MS = 120_000;
const MAX_RECOVERIES = 3;
const RECOVERY_WINDOW_MS = 180_000;

/** Keeps the language server running, and carries the typed messages to and from it. */
export class Backend {
  readonly log = vscode.window.createOutputChannel("Saarthi MCP", { log: true });
  readonly middleware: Middleware = {};
  readonly editor: EditorInfo;
  status: Status = { phase: "starting" };
  private readonly statusChanged = new vscode.EventEmitter<Status>();
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly handlers = new Set<(client: Client) => vscode.Disposable>();
  private client: Client | undefined;
  private launching = Promise.resolve();
  private crashTimes: number[] = [];

  constructor(private readonly context: vscode.ExtensionContext) {
    const { workspaceFile, workspaceFolders } = vscode.workspace;
    this.editor = {
      uriScheme: vscode.env.uriScheme,
      storage: context.globalStorageUri.fsPath,
      workspace: (workspaceFile ?? workspaceFolders?.[0]?.uri)?.toString(),
    };
  }

  get running(): boolean {
    return this.status.phase === "running";
  }

  /** Replaces the running process, if any. */
  start({ reinstall = false } = {}): Promise<void> {
    this.launching = this.launching.then(async () => {
      this.setStatus({ phase: "starting" });
      try {
        await this.stop();
        const interpreter = await findInterpreter(this.context, this.log, reinstall);
        await this.launch(interpreter);
        this.setStatus({ phase: "running" });
        tidyEnvironments(interpreter, this.log);
      } catch (error) {
        this.setStatus({ phase: "stopped", reason: messageOf(error) });
      }
    });
    return this.launching;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client) await end(client);
  }

  async request<M extends Method>(method: M, params: Params<M>, options: RequestOptions = {}): Promise<Result<M>> {
    if (!this.running) await this.launching;
    const { client, status } = this;
    if (!client) throw new Error(status.phase === "stopped" ? status.reason : "The backend is restarting. Try again.");
    const { cancellation, onProgress } = options;
    const workDoneToken = onProgress && randomUUID();
    const progress = workDoneToken && client.onProgress(WorkDoneProgress.type, workDoneToken, onProgress);
    const sent = { ...params, workDoneToken };
    try {
      return await (cancellation
        ? client.sendRequest<Result<M>>(method, sent, cancellation)
        : client.sendRequest<Result<M>>(method, sent));
    } catch (error) {
      if (cancellation?.isCancellationRequested) throw new vscode.CancellationError();
      throw client.isRunning() ? error : new Error("The backend stopped before it answered. Try again.");
    } finally {
      progress?.dispose();
    }
  }

  onNotification<N extends keyof ServerNotifications>(
    name: N,
    handle: (params: ServerNotifications[N]["params"]) => void,
  ): void {
    this.handlers.add((client) => client.onNotification(name, handle));
  }

  /** `withdrawn` fires when the backend cancels its question, and when it is no longer there to hear the answer. */
  onRequest<R extends keyof ServerRequests>(
    name: R,
    handle: (
      params: ServerRequests[R]["params"],
      withdrawn: vscode.CancellationToken,
    ) => Promise<ServerRequests[R]["result"]>,
  ): void {
    this.handlers.add((client) =>
      client.onRequest(name, async (params: ServerRequests[R]["params"], cancellation: vscode.CancellationToken) => {
        const withdrawn = new vscode.CancellationTokenSource();
        const causes = [
          cancellation.onCancellationRequested(() => withdrawn.cancel()),
          this.onDidChangeStatus(() => withdrawn.cancel()),
        ];
        try {
          return await handle(params, withdrawn.token);
        } finally {
          vscode.Disposable.from(...causes, withdrawn).dispose();
        }
      }),
    );
  }

  private async launch({ python, environment }: Interpreter): Promise<void> {
    const client: Client = new Client(python, this.editor, this.log, this.middleware, () => this.recover(client));
    for (const register of this.handlers) register(client);
    client.onNotification("window/showMessage", ({ message }: { message: string }) => inform(message));
    const timeLimit = delay(START_LIMIT_MS, undefined, { ref: false }).then(() =>
      Promise.reject(new Error("No answer.")),
    );
    try {
      await Promise.race([client.start(), timeLimit]);
    } catch (error) {
      await end(client);
      const advice = environment
        ? 'See the log for the cause, or run "Saarthi MCP: Reinstall Backend".'
        : 'Check that the setting "saarthi.python" names a Python that has saarthi-mcp installed, or clear it.';
      throw new Error(`The backend did not start with ${python}. ${advice}`, { cause: error });
    }
    this.client = client;
  }

  private recover(exited: Client): void {
    if (exited !== this.client) return;
    this.client = undefined;
    this.crashTimes = [...this.crashTimes.filter((time) => Date.now() - time < RECOVERY_WINDOW_MS), Date.now()];
    if (this.crashTimes.length > MAX_RECOVERIES) {
      this.crashTimes = [];
      this.setStatus({
        phase: "stopped",
        reason: "The backend keeps stopping. See the log for the cause, then try again.",
      });
      return;
    }
    inform("The Saarthi MCP backend stopped unexpectedly, and is being restarted.", {
      "Show Log": () => this.log.show(),
    });
    void this.start();
  }

  private setStatus(status: Status): void {
    this.status = status;
    void vscode.commands.executeCommand("setContext", "saarthi.running", this.running);
    this.statusChanged.fire(status);
  }
}

/** A failure is ignored, as the client library then ends the process by force. */
async function end(client: Client): Promise<void> {
  await client.dispose().catch(() => undefined);
}
