// The two checklists of a profile: its servers, and its tools.
import type { ChecklistServer, ToolTicks } from "../common/protocol";
import { joined } from "../common/wording";
import type { Services } from "../services";
import { confirm } from "../ui/messages";
import { type Choice, pickMany } from "../ui/pickers";
import { changeRule } from "./outcomes";

async function checklistOf({ backend }: Services, name: string): Promise<ChecklistServer[]> {
  return (await backend.request("saarthi/describeProfile", { name })).servers;
}

/** Creates the profile if there is none of that name. */
export async function chooseServers(services: Services, name: string): Promise<void> {
  const { backend } = services;
  const readProfile = async () => (await backend.request("saarthi/listProfiles", {})).profiles[name];
  const servers: Pick<ChecklistServer, "name" | "included" | "rules">[] = (await readProfile())
    ? await checklistOf(services, name)
    : (await backend.request("saarthi/listServers", {})).servers.map(({ name }) => ({ name, included: false }));
  const chosen = await pickMany(
    `Servers in the profile ${name}`,
    servers.map((each) => ({ value: each.name, label: each.name, description: each.rules, picked: each.included })),
  );
  const losses = servers.filter((each) => each.rules && !chosen.includes(each.name));
  if (losses.length) {
    const lines = losses.map((each) => `${each.name}: ${each.rules}`);
    await confirm(
      `Discard rules of the profile "${name}"?`,
      `${lines.join("\n")}\n\nA server that you tick again comes back with all its tools, and without these rules.`,
      "Remove and Discard",
    );
  }
  // Read again, as the questions may have been open for long.
  const profile = (await readProfile()) ?? {};
  await changeRule(services, "saarthi/saveProfile", {
    name,
    servers: Object.fromEntries(chosen.map((server) => [server, profile[server] || true])),
  });
}

export async function chooseTools(services: Services, name: string): Promise<void> {
  const servers = await checklistOf(services, name);
  const chosen = new Set(await pickMany(`Tools in the profile ${name}`, servers.flatMap(toolChoices)));
  const ticksOf = (server: ChecklistServer): ToolTicks => ({
    tools: Object.fromEntries(server.tools.map((tool) => [tool.name, chosen.has(tool)])),
    laterTools: chosen.has(server),
  });
  const edited = servers.filter((server) => toolChoices(server).some((row) => row.picked !== chosen.has(row.value)));
  await changeRule(services, "saarthi/setProfileTools", {
    name,
    servers: Object.fromEntries(edited.map((server) => [server.name, ticksOf(server)])),
  });
}

/** Every row names its server, so that typing that name and ticking all takes the whole server. */
function toolChoices(server: ChecklistServer): Choice<object>[] {
  return [
    {
      value: server,
      label: "Tools added later",
      description: joined([server.name, "untick to have only the ticked tools"]),
      picked: server.laterTools,
    },
    ...server.tools.map((tool) => ({
      value: tool,
      label: tool.name,
      description: joined([server.name, tool.rule, tool.note]),
      picked: tool.included,
    })),
  ];
}
