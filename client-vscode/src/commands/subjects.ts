// Finds what a command is about: the row it was run from, a name from a code lens, or else the user's pick.
import { asText } from "../common/json";
import type { Server, Tool } from "../common/protocol";
import type { Services } from "../services";
import { Row, type Subject } from "../sidebar/row";
import { type Choice, pick, pickAsYouType } from "../ui/pickers";
import { joined, oneLine, STATE_NAMES } from "../common/wording";

/** A checkbox passes its new state as `checked`. */
export type Command = (services: Services, target?: unknown, checked?: unknown) => unknown;
export type Commands = Record<string, Command>;

export function subjectOf(target: unknown): Subject {
  return target instanceof Row ? target.options : {};
}

export async function chooseServer(
  { backend }: Services,
  target: unknown,
  title: string,
  fits: (server: Server) => unknown = () => true,
): Promise<Server> {
  const { servers } = await backend.request("saarthi/listServers", {});
  const name = typeof target === "string" ? target : subjectOf(target).server?.name;
  const named = servers.find((server) => server.name === name);
  if (named) return named;
  if (name !== undefined) throw new Error(`There is no server "${name}". If you have just added it, save the file.`);
  const choices = servers
    .filter(fits)
    .map((value) => ({ value, label: value.name, description: joined([STATE_NAMES[value.state], value.scope]) }));
  return pick(title, choices, "This command applies to none of your servers.");
}

export function toolChoice(tool: Tool): Choice<Tool> {
  return { value: tool, label: tool.name, description: tool.server, detail: asText(tool.definition.description) };
}

/** Tools whose rows match come at once. The backend's search adds those that fit by meaning. */
export async function chooseTool({ backend }: Services, target: unknown, title: string): Promise<Tool> {
  const given = subjectOf(target).tool;
  if (given) return given;
  const { tools } = await backend.request("saarthi/listTools", {});
  const matches = (tool: Tool, typed: string) =>
    [tool.name, tool.server, oneLine(asText(tool.definition.description))].some((shown) =>
      shown.toLowerCase().includes(typed.trim().toLowerCase()),
    );
  return pickAsYouType(
    title,
    tools.length ? "Search all servers' tools by name or by what they do" : "No server has listed a tool yet.",
    tools.map(toolChoice),
    async (query) => {
      const found = query.trim() ? (await backend.request("saarthi/searchTools", { query })).tools : [];
      return found.filter((tool) => !matches(tool, query)).map(toolChoice);
    },
  );
}
