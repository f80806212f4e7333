import type { FileParams, Json, SettingsView } from "../common/protocol";
import type { Services } from "../services";
import { openFile } from "../ui/files";
import { confirm, inform, warn } from "../ui/messages";
import { ask, type Choice, markCurrent, pick } from "../ui/pickers";
import { chooseDestination, projectDestinations } from "./destinations";
import { changeRule } from "./outcomes";
import type { Command, Commands } from "./subjects";

const MODES: Choice<SettingsView["mode"]>[] = [
  { value: "ask", label: "ask", detail: "Saarthi asks before every call by an agent." },
  { value: "auto", label: "auto", detail: "Tools that you allowed run without asking." },
  {
    value: "read-only",
    label: "read-only",
    detail: "As auto, but tools that do not declare themselves read-only are denied.",
  },
  { value: "full", label: "full", detail: "Every tool runs without asking, unless a rule says otherwise." },
];

async function currentSettings({ backend }: Services): Promise<SettingsView> {
  return (await backend.request("saarthi/listServers", {})).settings;
}

function toggle(label: string, isOn: (settings: SettingsView) => boolean, fields: (on: boolean) => Json): Command {
  return async (services, target, checked) => {
    const on = typeof checked === "boolean" ? checked : !isOn(await currentSettings(services));
    const { outcome } = await services.backend.request("saarthi/updateSettings", { set: fields(on) });
    if (outcome) warn(outcome.text);
    else if (!target) inform(`${label} is now ${on ? "on" : "off"}.`);
  };
}

async function openConfig({ backend }: Services, file: FileParams): Promise<void> {
  await openFile((await backend.request("saarthi/configFile", file)).uri);
}

export const settingsCommands: Commands = {
  toggleEnabled: toggle(
    "Enable MCP Servers",
    (settings) => settings.enabled,
    (enabled) => ({ enabled }),
  ),
  toggleServerCreation: toggle(
    "Enable MCP Server Creation",
    (settings) => settings.serverCreation,
    (serverCreation) => ({ serverCreation }),
  ),

  async toggleAutoApproval(services, _target, checked) {
    const on = typeof checked === "boolean" ? checked : (await currentSettings(services)).mode === "ask";
    await changeRule(services, "saarthi/setAutoApproval", { on });
  },

  async selectMode(services) {
    const mode = await pick("Mode", markCurrent(MODES, (await currentSettings(services)).mode));
    if (mode === "full")
      await confirm(
        "Let agents call tools without asking?",
        "This applies to every server, in every project.",
        "Switch to Full",
        "Keep Current Mode",
      );
    await changeRule(services, "saarthi/updateSettings", { set: { mode } });
  },

  async setAuditFile(services) {
    const help = "Each call is appended to this file as a line of JSON. Leave it empty for none.";
    const value = (await currentSettings(services)).auditFile;
    const auditFile = (await ask("Audit file", help, { value, optional: true })).trim() || null;
    await changeRule(services, "saarthi/updateSettings", { set: { auditFile } });
  },

  editGlobalConfig: (services) => openConfig(services, { scope: "global" }),
  editProjectConfig: async (services) =>
    openConfig(services, await chooseDestination("Edit which project's config?", projectDestinations())),
};
