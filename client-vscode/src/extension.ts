import * as vscode from "vscode";
import { Agents } from "./backend/agents";
import { Backend } from "./backend/backend";
import { Inbox } from "./backend/inbox";
import { editorMiddleware } from "./backend/middleware";
import { announceStops } from "./backend/recovery";
import { ResourceUpdates } from "./backend/resourceUpdates";
import { checkUpdatesWhenDue } from "./backend/updates";
import { CheckTests } from "./checks/tests";
import { registerCommands } from "./commands/register";
import { ReadOnlyFiles } from "./ui/readOnlyFiles";
import { ChatConfirmation } from "./chat/confirmation";
import { offerGatewayToChat } from "./chat/gateway";
import { ServerLogs } from "./backend/serverLogs";
import { Overview } from "./backend/overview";
import { AgentQuestions } from "./pages/agentQuestions";
import { followSignInLinks } from "./pages/signIn";
import { TrafficPage } from "./pages/traffic";
import type { Services } from "./services";
import { createQuestionCount } from "./sidebar/questions";
import { Sidebar } from "./sidebar/sidebar";
import { createStatusBar } from "./sidebar/statusBar";
import { reportFailure } from "./ui/messages";
import { tickWalkthrough } from "./ui/walkthrough";

let activeBackend: Backend | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { subscriptions } = context;
  const backend = new Backend(context);
  activeBackend = backend;
  const overview = new Overview(backend, context.workspaceState);
  const confirmation = new ChatConfirmation(context, backend, overview);
  const chat = offerGatewayToChat(backend, overview, confirmation);
  if (chat) subscriptions.push(chat);
  const agents = new Agents(backend);
  const inbox = new Inbox(backend);
  const sidebar = new Sidebar(backend, overview, agents, inbox, { reachesChat: chat !== undefined });
  const logs = new ServerLogs(backend);
  const services: Services = {
    context,
    backend,
    overview,
    agents,
    sidebar,
    logs,
    resourceUpdates: new ResourceUpdates(backend),
    traffic: new TrafficPage(context, backend),
    inbox,
    confirmation,
    questions: new AgentQuestions(context, backend, inbox, confirmation),
    readOnlyFiles: new ReadOnlyFiles(subscriptions),
  };

  Object.assign(backend.middleware, editorMiddleware(subscriptions));
  followSignInLinks(services);
  subscriptions.push(
    sidebar,
    logs,
    createStatusBar(backend, overview),
    createQuestionCount(inbox, services.questions),
    registerCommands(services),
    new CheckTests(backend, overview, () => sidebar.history.refresh()),
    announceStops(backend, sidebar),
    checkUpdatesWhenDue(backend, overview),
    tickWalkthrough(backend, overview.onDidChange),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      if (backend.status.phase !== "stopped")
        backend.request("saarthi/setWorkspaceTrust", { trusted: true }).catch(reportFailure);
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("saarthi.python")) void backend.start();
    }),
  );
  // Not awaited: the views and commands work, and say what is wrong, even if the backend never comes up.
  void backend.start();
}

export async function deactivate(): Promise<void> {
  await activeBackend?.stop();
}
