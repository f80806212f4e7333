// The tools, resources and prompts under a server. Each list is fetched when its group is open.
import type { Backend } from "../backend/backend";
import { asList, asObject, asText } from "../shared/json";
import type { Json, Server, Tool } from "../shared/protocol";
import { joined, oneLine, tokenCost } from "../shared/wording";
import { icon, Row, rowId } from "./row";

const MOST_TOOLTIP_PARAMETERS = 20;

export function offerGroups(backend: Backend, server: Server): Row[] {
  const { name } = server;
  const group = (label: string, count: number, children: () => Promise<Row[]>) =>
    count
      ? [
          new Row({
            id: rowId(label, name),
            server,
            label,
            description: String(count),
            children,
            expanded: label === "Tools",
          }),
        ]
      : [];
  return [
    ...group("Tools", server.toolCount, async () => {
      const { tools } = await backend.request("saarthi/listTools", { server: name });
      return tools.map(toolRow);
    }),
    ...group("Resources", server.resourceCount, async () => {
      const { resources, resourceTemplates } = await backend.request("saarthi/listResources", { server: name });
      return [...resources, ...resourceTemplates].map(resourceRow);
    }),
    ...group("Prompts", server.promptCount, async () => {
      const { prompts } = await backend.request("saarthi/listPrompts", { server: name });
      return prompts.map(promptRow);
    }),
  ];
}

function toolRow(tool: Tool): Row {
  const checkbox = { label: "Always allow", checked: tool.alwaysAllow, command: "saarthi.toggleAlwaysAllow" };
  const denied = tool.permission === "deny";
  return new Row({
    id: rowId("tool", tool.server, tool.name),
    tool,
    label: tool.name,
    description: joined([tool.permission, tool.change && "changed", tokenCost(tool.tokens)]),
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
    .slice(0, MOST_TOOLTIP_PARAMETERS)
    .map(([name, each]) => {
      const optional = asList(schema.required).includes(name) ? "" : " (optional)";
      return joined([`• ${name}${optional}`, oneLine(asText(asObject(each).description), 120)], ": ");
    });
  const description = oneLine(asText(tool.definition.description), 600);
  return joined([description, parameters.join("\n"), `${tool.permission}: ${tool.reason}`], "\n\n");
}

export function offerLabels(offer: Json): { label: string; description: string } {
  const address = asText(offer.uri) || asText(offer.uriTemplate);
  return {
    label: asText(offer.title) || asText(offer.name) || address,
    description: address || oneLine(asText(offer.description)),
  };
}

function resourceRow(resource: Json, index: number): Row {
  return new Row({
    id: rowId("resource", resource.server, index),
    resource,
    ...offerLabels(resource),
    tooltip: asText(resource.description) || undefined,
    icon: icon(resource.uriTemplate ? "symbol-variable" : "book"),
    click: "saarthi.readResource",
  });
}

function promptRow(prompt: Json, index: number): Row {
  return new Row({
    id: rowId("prompt", prompt.server, index),
    prompt,
    ...offerLabels(prompt),
    icon: icon("comment"),
    click: "saarthi.getPrompt",
  });
}
