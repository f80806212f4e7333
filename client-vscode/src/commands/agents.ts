// Other agents: connecting them, and the two things that do it by hand.
import * as vscode from "vscode";
import type { AgentChange, AgentStatus, CommandPlace, SnippetParams } from "../common/protocol";
import { showAgentChanges } from "../pages/agents";
import type { Services } from "../services";
import { agentState, isPresent } from "../sidebar/agentRows";
import { inform, reportFailure } from "../ui/messages";
import { pick } from "../ui/pickers";
import { projectDestinations } from "./destinations";
import { type Commands, subjectOf } from "./subjects";

const PATH_OFFERED = "pathOffered";

function namesOf(changes: AgentChange[]): string {
  return new Intl.ListFormat("en").format(new Set(changes.map((change) => change.name)));
}

async function profileNames({ backend }: Services): Promise<string[]> {
  return Object.keys((await backend.request("saarthi/listProfiles", {})).profiles);
}

function showPlace({ message }: CommandPlace): void {
  inform(message);
}

async function putOnPath({ backend, sidebar }: Services): Promise<void> {
  showPlace(await backend.request("saarthi/putOnPath", { write: true }));
  sidebar.checkAgents();
}

/** Asks only once, unless a project's file has just come to depend on the answer. */
async function offerPath(services: Services, needed: boolean): Promise<void> {
  const { backend, context } = services;
  if (!needed && context.globalState.get(PATH_OFFERED)) return;
  await context.globalState.update(PATH_OFFERED, true);
  const place = await backend.request("saarthi/putOnPath", {});
  if (place.state === "absent") inform(place.message, { "Put on PATH": () => putOnPath(services) });
  if (place.state === "offPath" && needed) showPlace(place);
}

async function connect(services: Services, agent?: AgentStatus): Promise<void> {
  // Connecting again starts from what is written now.
  const link = agent?.links.find((each) => each.problem) ?? agent?.links[0];
  const links = (agent ? [agent] : await services.agents.list()).flatMap((each) => each.links);
  const [project] = !agent || agent.scopes.includes("project") ? projectDestinations() : [];
  const choices = {
    project: project?.label,
    profiles: await profileNames(services),
    hasProfile: links.some((each) => each.profile),
  };
  const setting = {
    verb: "Connect",
    options: { scope: link?.scope ?? "global", search: link?.search, askIn: link?.agentAsks ? "agent" : undefined },
    choices,
  } as const;
  await showAgentChanges(services, agent ? [agent] : [], setting, (written, options) => {
    inform(`Connected ${namesOf(written)}. Restart ${written.length > 1 ? "them" : "it"} to get the tools.`);
    const needed = options.scope === "project";
    offerPath(services, needed).catch(
      needed ? reportFailure : (error: Error) => services.backend.log.info(error.message),
    );
  });
}

async function disconnect(services: Services, agent?: AgentStatus): Promise<void> {
  await showAgentChanges(services, agent ? [agent] : [], { verb: "Disconnect", options: {} }, (written) =>
    inform(`Disconnected ${namesOf(written)}.`),
  );
}

export const agentCommands: Commands = {
  refreshAgents: ({ sidebar }) => sidebar.checkAgents(),
  putOnPath,
  connectAgents: (services) => connect(services),
  disconnectAgents: (services) => disconnect(services),
  connectAgent: (services, target) => connect(services, subjectOf(target).agent),
  disconnectAgent: (services, target) => disconnect(services, subjectOf(target).agent),

  async copyGatewayConfig(services) {
    const { backend, agents } = services;
    const clients = (await agents.list()).map((agent) => ({
      value: agent.id,
      label: agent.name,
      description: isPresent(agent) ? agentState(agent) : undefined,
    }));
    const client = await pick<SnippetParams["client"]>("Copy the gateway config for", [
      ...clients,
      { value: "other", label: "Another client" },
    ]);
    const search = await pick("What should the agent get?", [
      { value: false, label: "All tools" },
      {
        value: true,
        label: "A tool search",
        detail: "A few small tools in place of the full list, which saves context.",
      },
    ]);
    const names = await profileNames(services);
    const profiles = [
      { value: undefined, label: "The active profile, if any" },
      ...names.map((value) => ({ value, label: value })),
    ];
    const profile = names.length ? await pick("Under which profile?", profiles) : undefined;
    const { text, file } = await backend.request("saarthi/gatewaySnippet", { client, search, profile });
    await vscode.env.clipboard.writeText(text);
    inform(`Copied. Paste it into ${file}.`);
  },
};
