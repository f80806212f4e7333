// Changes to the language client's behaviour, where VS Code can do more than plain LSP.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { openInBrowser } from "../ui/links";
import { reportFailure } from "../ui/messages";

const LANGUAGE = "saarthi-config";

/** The backend's commands in lenses and quick fixes that the extension replaces with its own pages and pickers. */
const EDITOR_COMMANDS: Record<string, string> = {
  "saarthi.action.trust": "saarthi.trustServer",
  "saarthi.action.lock": "saarthi.lockTools",
  "saarthi.action.signIn": "saarthi.signIn",
  "saarthi.action.showLog": "saarthi.showLog",
  "saarthi.action.setSecret": "saarthi.setSecret",
  "saarthi.action.showTools": "saarthi.showTools",
};

export function editorMiddleware(subscriptions: vscode.Disposable[]): Middleware {
  const configFiles = new Set<string>();

  // SAARTHI_HOME can put the global file anywhere, and other products use its name too, so no file pattern fits.
  // Left as JSON, its comments and its syntax errors would also be reported by VS Code's JSON service.
  function useOwnLanguage(document: vscode.TextDocument): void {
    if (document.languageId !== LANGUAGE && configFiles.has(document.uri.toString())) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  }

  subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(useOwnLanguage),
    vscode.commands.registerCommand("saarthi.openManual", (address: string) =>
      vscode.commands.executeCommand("markdown.showPreview", vscode.Uri.parse(address)),
    ),
  );

  return {
    handleDiagnostics(uri, diagnostics, next) {
      configFiles.add(uri.toString());
      vscode.workspace.textDocuments.forEach(useOwnLanguage);
      diagnostics.forEach(linkToPreview);
      next(uri, diagnostics);
    },
    async executeCommand(command, parameters: unknown[], next): Promise<unknown> {
      const replacement = EDITOR_COMMANDS[command];
      try {
        return await (replacement
          ? vscode.commands.executeCommand(replacement, ...parameters)
          : next(command, parameters));
      } catch (error) {
        return reportFailure(error);
      }
    },
    window: {
      async showDocument(params, cancellation, next) {
        const shown = params.external ? { success: await openInBrowser(params.uri) } : await next(params, cancellation);
        return "success" in shown ? shown : { success: false };
      },
    },
  };
}

/** A link to a Markdown file opens its source at the top. The preview goes to the section. */
function linkToPreview({ code }: vscode.Diagnostic): void {
  if (typeof code === "object" && code.target.scheme === "file") {
    const query = encodeURIComponent(JSON.stringify([code.target.toString()]));
    code.target = vscode.Uri.from({ scheme: "command", path: "saarthi.openManual", query });
  }
}
