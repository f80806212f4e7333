// The tools, resources and prompts under a server. Each list is fetched when its group is open.
import type { Backend } from "../backend/backend";
import { asList, asObject, asText } from "../common/json";
import type { Json, Server, Tool } from "../common/protocol";
import { joined, oneLine, tokenCost } from "../common/wording";
import { icon, Row, rowId } from "./row";

const MAX_TOOLTIP_PARAMETERS = 20;

export function catalogGroups(backend: Backend, server: Server): Row[] {
  const params = { server: server.name };

  async function tools(): Promise<Row[]> {
    return (await backend.request("saarthi/listTools", params)).tools.map(toolRow);
  }
  async function resources(): Promise<Row[]> {
    const listed = await backend.request("saarthi/listResources", params);
    return [...listed.resources, ...listed.resourceTemplates].map(resourceRow);
  }
  async function prompts(): Promise<Row[]> {
    return (await backend.request("saarthi/listPrompts", params)).prompts.map(promptRow);
  }

  const groups = [
    { label: "Tools", count: server.toolCount, children: tools, expanded: true },
    { label: "Resources", count: server.resourceCount, children: resources },
    { label: "Prompts", count: server.promptCount, children: prompts },
  ];
  return groups
    .filter(({ count }) => count > 0)
    .map(
      ({ count, ...group }) =>
        new Row({ ...group, id: rowId(group.label, server.name), server, description: String(count) }),
    );
}

function toolRow(tool: Tool): Row {
  const checkbox = { label: "Always allow", checked: tool.alwaysAllow, command: "saarthi.toggleAlwaysAllow" };
  const denied = tool.permission === "deny";
  return new Row({
    // VS Code never takes a checkbox off a row that it has drawn, so a denied tool gets another row.
    id: rowId(denied ? "denied tool" : "tool", tool.server, tool.name),
    tool,
    label: tool.name,
    description: joined([
      tool.permission,
      tool.change && "changed",
      tool.rule === "lockFile" && "not as locked",
      tool.limits && "limited",
      tokenCost(tool.tokens),
    ]),
    tooltip: toolTooltip(tool),
    icon: denied ? icon("circle-slash", "disabledForeground") : undefined,
    checkbox: denied ? undefined : checkbox,
    flags: ["tool"],
    click: "saarthi.runThisTool",
  });
}

function toolTooltip(tool: Tool): string {
  const schema = asObject(tool.definition.inputSchema);
  const parameters = Object.entries(asObject(schema.properties))
    .slice(0, MAX_TOOLTIP_PARAMETERS)
    .map(([name, each]) => {
      const optional = asList(schema.required).includes(name) ? "" : " (optional)";
      return joined([`• ${name}${optional}`, oneLine(asText(asObject(each).description), 120)], ": ");
    });
  const description = oneLine(asText(tool.definition.description), 600);
  return joined(
    [description, parameters.join("\n"), `${tool.permission}: ${tool.reason}`, tool.limits?.join("\n")],
    "\n\n",
  );
}

export function catalogLabels(item: Json): { label: string; description: string } {
  const address = asText(item.uri) || asText(item.uriTemplate);
  return {
    label: asText(item.title) || asText(item.name) || address,
    description: address || oneLine(asText(item.description)),
  };
}

function resourceRow(resource: Json, index: number): Row {
  return new Row({
    id: rowId("resource", resource.server, index),
    resource,
    ...catalogLabels(resource),
    tooltip: asText(resource.description) || undefined,
    icon: icon(resource.uriTemplate ? "symbol-variable" : "book"),
    click: "saarthi.readResource",
  });
}

function promptRow(prompt: Json, index: number): Row {
  return new Row({
    id: rowId("prompt", prompt.server, index),
    prompt,
    ...catalogLabels(prompt),
    icon: icon("comment"),
    click: "saarthi.getPrompt",
  });
}
