// The Get Started walkthrough in package.json. Its steps are ticked through context keys, once the backend says so.
import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Method } from "../common/protocol";
import { messageOf } from "../common/wording";

/** These can finish a step and change no server. */
const UNANNOUNCED: string[] = ["saarthi/callTool", "saarthi/connectAgents"] satisfies Method[];

export function openWalkthrough({ extension }: vscode.ExtensionContext): Thenable<unknown> {
  return vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`);
}

/**
 * Unless it has shown a welcome page, VS Code 1.114 loads walkthroughs only while it opens one. That is too late: it
 * shows its own instead, and misses the steps that are done. Naming a step that does not exist makes it load them.
 */
function loadWalkthroughs(): void {
  vscode.commands.executeCommand("welcome.markStepIncomplete", "saarthi.none").then(undefined, () => undefined);
}

export function tickWalkthrough(backend: Backend, onDidChangeServers: vscode.Event<void>): vscode.Disposable {
  let finished = false;
  loadWalkthroughs();

  async function look(): Promise<void> {
    if (finished || !backend.running) return;
    try {
      const steps = Object.entries(await backend.request("saarthi/firstSteps", {}));
      finished = steps.every(([, done]) => done);
      for (const [step, done] of steps) void vscode.commands.executeCommand("setContext", `saarthi.done.${step}`, done);
    } catch (error) {
      backend.log.error(messageOf(error));
    }
  }

  backend.middleware.sendRequest = async (type, params, cancellation, next) => {
    const result = await next(type, params, cancellation);
    if (typeof type === "string" && UNANNOUNCED.includes(type)) void look();
    return result;
  };
  return onDidChangeServers(look);
}
