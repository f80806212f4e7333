// Finds what a command is about: the row it was run from, a name from a code lens, or else the user's pick.
import { asText } from "../common/json";
import type { Server, Tool } from "../common/protocol";
import type { Services } from "../services";
import { Row, type Subject } from "../sidebar/row";
import { type Choice, pick, pickBySearch } from "../ui/pickers";
import { joined, STATE_NAMES } from "../common/wording";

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

const MOST_TOOLS_FOUND = 50;

export async function chooseTool({ backend }: Services, target: unknown, title: string): Promise<Tool> {
  const given = subjectOf(target).tool;
  if (given) return given;
  const { tools } = await backend.request("saarthi/listTools", {});
  const keyOf = ({ server, name }: Tool) => JSON.stringify([server, name]);

  async function search(query: string): Promise<Choice<Tool>[]> {
    const { tools: found } = await backend.request("saarthi/searchTools", { query, limit: MOST_TOOLS_FOUND });
    const keys = new Set(found.map(keyOf));
    // The search finds no denied tool, and no part from the middle of a word.
    const named = tools.filter(
      (tool) =>
        !keys.has(keyOf(tool)) && `${tool.server} ${tool.name}`.toLowerCase().includes(query.trim().toLowerCase()),
    );
    const exact = named.filter((tool) => tool.name === query.trim());
    return [...new Set([...exact, ...found, ...named])].map(toolChoice);
  }

  const hint = tools.length
    ? "Search all servers' tools by name or by what they do"
    : "No server has listed a tool yet.";
  return pickBySearch(title, hint, tools.map(toolChoice), search);
}
