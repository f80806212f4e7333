import * as vscode from "vscode";
import type { Services } from "../services";
import { reportFailure } from "../ui/messages";
import { accessCommands } from "./access";
import { addingCommands } from "./adding";
import { agentCommands } from "./agents";
import { backendCommands } from "./backend";
import { browsingCommands } from "./browsing";
import { resourceAndPromptCommands } from "./resourcesAndPrompts";
import { historyCommands } from "./history";
import { limitCommands } from "./limits";
import { meaningCommands } from "./meaning";
import { profileCommands } from "./profiles";
import { questionCommands } from "./questions";
import { secretCommands } from "./secrets";
import { serverCommands } from "./servers";
import { settingsCommands } from "./settings";
import { signInCommands } from "./signIn";
import { toolCommands } from "./tools";
import { updatingCommands } from "./updating";

const GROUPS = [
  accessCommands,
  addingCommands,
  agentCommands,
  backendCommands,
  browsingCommands,
  resourceAndPromptCommands,
  historyCommands,
  limitCommands,
  meaningCommands,
  profileCommands,
  questionCommands,
  secretCommands,
  serverCommands,
  settingsCommands,
  signInCommands,
  toolCommands,
  updatingCommands,
];

export function registerCommands(services: Services): vscode.Disposable {
  const registrations = GROUPS.flatMap((group) => Object.entries(group)).map(([name, command]) =>
    vscode.commands.registerCommand(`saarthi.${name}`, async (target?: unknown, checked?: unknown) => {
      try {
        await command(services, target, checked);
      } catch (error) {
        reportFailure(error);
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}
