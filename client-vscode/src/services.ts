import type * as vscode from "vscode";
import type { Backend } from "./backend/backend";
import type { Documents } from "./documents";
import type { Logs } from "./logs";
import type { Overview } from "./overview";
import type { Sidebar } from "./sidebar/sidebar";

/** What commands and pages work with. */
export interface Services {
  context: vscode.ExtensionContext;
  backend: Backend;
  overview: Overview;
  sidebar: Sidebar;
  documents: Documents;
  logs: Logs;
}
