import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  type Message,
  type MessageTransports,
  type Middleware,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageclient/node";
import { fromJson, toJson } from "../common/exactJson";
import type { EditorInfo, InitializationOptions } from "../common/protocol";

const CONFIG_FILES = ["**/mcp_settings.json", "**/.saarthi/mcp.json", "**/.Saarthi/mcp.json", "**/checks/*.json"];

const EXACT_JSON = {
  name: "application/json",
  encode: (message: Message) => Promise.resolve(Buffer.from(toJson(message))),
  decode: (bytes: Uint8Array) => Promise.resolve(fromJson(new TextDecoder().decode(bytes)) as Message),
};

/** One run of the backend process. */
export class Client extends LanguageClient {
  constructor(
    python: string,
    editor: EditorInfo,
    log: vscode.LogOutputChannel,
    middleware: Middleware,
    onExit: () => void,
  ) {
    const initializationOptions: InitializationOptions = { workspaceTrusted: vscode.workspace.isTrusted, editor };
    super(
      "saarthi",
      "Saarthi MCP",
      // -I and a working folder outside the workspace keep a project's files from standing in for modules or programs.
      { command: python, args: ["-I", "-m", "saarthi_mcp", "serve"], options: { cwd: homedir() } },
      {
        documentSelector: CONFIG_FILES.map((pattern) => ({ scheme: "file", pattern })),
        initializationOptions,
        initializationFailedHandler: () => false,
        outputChannel: log,
        middleware,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            // Not at once: this client still holds the commands and providers that the next one will register.
            setImmediate(onExit);
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
  }

  /** The library's own reader and writer round long integers. */
  protected override async createMessageTransports(encoding: string): Promise<MessageTransports> {
    await super.createMessageTransports(encoding);
    const { stdout, stdin } = this.serverProcess!;
    return {
      reader: new StreamMessageReader(stdout!, { contentTypeDecoder: EXACT_JSON }),
      writer: new StreamMessageWriter(stdin!, { contentTypeEncoder: EXACT_JSON }),
    };
  }

  /** The library's own notifications offer no next step, so its errors go only to the log. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
