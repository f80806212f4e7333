// VS Code confirms each call of a tool that lacks readOnlyHint, before Saarthi hears of it. An extension can neither
// lift that nor see whether the user has, so this names the control and opens it.
import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";
import { inform } from "../ui/messages";

export const SERVER_LABEL = "Saarthi";
const SETTLED = "chatConfirmationSettled";
const STEPS = 'expand "Saarthi MCP" and tick "Run any tool without approval"';
const ADVICE =
  "VS Code also asks before each tool that is not read-only, even one that you allow in Saarthi. " +
  `To leave that to Saarthi's rules, open "Chat: Manage Tool Approval", ${STEPS}.`;

export class ChatConfirmation {
  private connected = false;
  private offered = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly backend: Backend,
    private readonly overview: Overview,
  ) {
    overview.onDidChange(() => this.offer());
  }

  /** Undefined once the user has followed or dismissed it, and wherever it does not apply. */
  get advice(): string | undefined {
    const applies = this.backend.editor.chat === "vscode" && !leavesAskToEditor();
    return applies && !this.context.globalState.get(SETTLED) ? ADVICE : undefined;
  }

  noteConnected(): void {
    this.connected = true;
    this.offer();
  }

  /** In the mode "ask" each call opens a page that has the advice, and a message would cover its buttons. */
  private offer(): void {
    if (!this.connected || this.offered || !this.advice || this.overview.list?.settings.mode === "ask") return;
    this.offered = true;
    inform(this.advice, { "Open Tool Approval": () => this.openControl(), "Don't Show Again": () => this.dismiss() });
  }

  async dismiss(): Promise<void> {
    await this.context.globalState.update(SETTLED, true);
  }

  async openControl(): Promise<void> {
    const command = "workbench.action.chat.editToolApproval";
    if (this.backend.editor.chat !== "vscode" || !(await vscode.commands.getCommands()).includes(command))
      throw new Error("This editor has no such control, or its chat does not get Saarthi's tools from the extension.");
    if (leavesAskToEditor())
      throw new Error('Nobody would be asked then. Turn off the setting "saarthi.gateway.leaveAskToEditor" first.');
    await this.dismiss();
    // The control lists only servers whose tools VS Code knows.
    const server = `${this.context.extension.id}/${SERVER_LABEL}`;
    await vscode.commands.executeCommand("workbench.mcp.startServer", server, { waitForLiveTools: true });
    inform(`In the list at the top, ${STEPS}. Saarthi's rules then decide alone.`);
    await vscode.commands.executeCommand(command, "profile");
  }
}

export function leavesAskToEditor(): boolean {
  return vscode.workspace.getConfiguration("saarthi.gateway").get("leaveAskToEditor", false);
}
