import { Page } from "../pages/page";
import { openRunner } from "../pages/runner";
import type { Json, Tool } from "../common/protocol";
import type { Services } from "../services";
import { ask } from "../ui/pickers";
import { changeRule } from "./outcomes";
import { pickPermission, reviewChange } from "./permissions";
import { chooseTool, type Commands } from "./subjects";

function setRule(services: Services, tool: Tool, set: Json): Promise<void> {
  return changeRule(services, "saarthi/updateTool", { server: tool.server, tool: tool.name, set });
}

export const toolCommands: Commands = {
  // Ignores its target: VS Code passes the focused row to a button in the view's title, which should always search.
  runTool: async (services) => openRunner(services, await chooseTool(services, undefined, "Run Tool")),
  runThisTool: async (services, target) => openRunner(services, await chooseTool(services, target, "Run Tool")),

  async toggleAlwaysAllow(services, target, checked) {
    const tool = await chooseTool(services, target, "Toggle Always Allow");
    const alwaysAllow = typeof checked === "boolean" ? checked : !tool.alwaysAllow;
    if (alwaysAllow) await reviewChange(services, tool);
    await changeRule(services, "saarthi/updateTool", { server: tool.server, tool: tool.name, alwaysAllow });
  },

  async setToolPermission(services, target) {
    const tool = await chooseTool(services, target, "Set Tool Permission");
    const permission = await pickPermission(`Permission for ${tool.name}`, tool.config?.permission);
    if (permission === "allow") await reviewChange(services, tool);
    await setRule(services, tool, { permission });
  },

  async setDefaultArguments(services, target) {
    const tool = await chooseTool(services, target, "Set Default Arguments");
    async function save(values: Json): Promise<void> {
      const params = { server: tool.server, tool: tool.name, arguments: values };
      await services.backend.request("saarthi/setDefaultArguments", params);
      page.close();
    }
    const page = new Page(services.context, {
      kind: "defaults",
      title: `Defaults of ${tool.name}`,
      data: { tool },
      actions: { save },
    });
  },

  async setToolScopes(services, target) {
    const tool = await chooseTool(services, target, "Set Extra Scopes");
    const value = tool.config?.scopes?.join(" ");
    const typed = await ask(
      `Extra scopes for ${tool.name}`,
      "The OAuth scopes that this tool needs, separated by spaces.",
      { value, optional: true },
    );
    await setRule(services, tool, { scopes: typed.match(/\S+/g) });
  },
};
