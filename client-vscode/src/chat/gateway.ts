import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";
import { messageOf } from "../common/wording";
import { reportFailure } from "../ui/messages";
import { type ChatConfirmation, leavesAskToEditor } from "./confirmation";
import { cursorChat } from "./cursor";
import type { Chat } from "./editorApi";
import { vscodeChat } from "./vscode";

const settings = () => vscode.workspace.getConfiguration("saarthi.gateway");

/**
 * Offers the backend's gateway to the editor's chat, which then shares the running servers.
 * Gives undefined in an editor that takes no MCP servers from extensions.
 */
export function offerGatewayToChat(
  backend: Backend,
  overview: Overview,
  confirmation: ChatConfirmation,
): vscode.Disposable | undefined {
  let offered = false;

  function startGateway() {
    const options = {
      search: settings().get("search", false),
      leaveAskToClient: leavesAskToEditor(),
    };
    return backend.request("saarthi/startGateway", options);
  }

  let chat: Chat;
  try {
    // Cursor comes first, as it may have the function of VS Code too.
    chat = cursorChat(startGateway) ?? vscodeChat(startGateway, () => confirmation.noteConnected());
  } catch (error) {
    // Asking whether the function exists is not enough: an editor may have it, and refuse it as a proposed API.
    backend.log.info(`This editor takes no MCP servers from extensions: ${messageOf(error)}`);
    return undefined;
  }

  function updateOffer(): void {
    // Until there has been a server, the backend need not load the gateway.
    const needed = offered || Boolean(overview.list?.servers.length);
    const wanted = needed && overview.current && settings().get("enabled", true);
    if (wanted === offered) return;
    offered = wanted;
    chat.setOffered(offered);
  }

  function describeChat(): void {
    backend.editor.chat = settings().get("enabled", true) ? chat.api : undefined;
  }

  async function applySettings(): Promise<void> {
    describeChat();
    if (backend.status.phase !== "stopped") await backend.request("saarthi/setEditor", backend.editor);
    updateOffer();
    // A running gateway takes the new options, and announces its new tools over the open connection.
    if (offered) await startGateway();
  }

  describeChat();
  backend.onNotification("saarthi/didChangeGateway", () => chat.outdate?.());
  return vscode.Disposable.from(
    chat,
    overview.onDidChange(updateOffer),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("saarthi.gateway")) applySettings().catch(reportFailure);
    }),
  );
}
