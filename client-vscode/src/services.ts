import type * as vscode from "vscode";
import type { Agents } from "./backend/agents";
import type { Backend } from "./backend/backend";
import type { Inbox } from "./backend/inbox";
import type { ResourceUpdates } from "./backend/resourceUpdates";
import type { TrafficPage } from "./pages/traffic";
import type { ChatConfirmation } from "./chat/confirmation";
import type { AgentQuestions } from "./pages/agentQuestions";
import type { ReadOnlyFiles } from "./ui/readOnlyFiles";
import type { ServerLogs } from "./backend/serverLogs";
import type { Overview } from "./backend/overview";
import type { Sidebar } from "./sidebar/sidebar";

/** What commands and pages work with. */
export interface Services {
  context: vscode.ExtensionContext;
  backend: Backend;
  overview: Overview;
  agents: Agents;
  sidebar: Sidebar;
  readOnlyFiles: ReadOnlyFiles;
  logs: ServerLogs;
  resourceUpdates: ResourceUpdates;
  traffic: TrafficPage;
  inbox: Inbox;
  questions: AgentQuestions;
  confirmation: ChatConfirmation;
}
