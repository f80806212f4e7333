import type { MeaningStatus, ServerList, SettingsView } from "../common/protocol";
import { icon, Row } from "./row";

export function settingsRows({ settings, meaning }: ServerList): Row[] {
  const toggle = (label: string, checked: boolean, command: string, tooltip: string) =>
    new Row({ id: command, label, tooltip, checkbox: { label, checked, command } });
  const link = (label: string, iconName: string, click: string, description?: string, flag?: string) =>
    new Row({ id: click, label, description, icon: icon(iconName), click, flags: [flag] });
  return [
    toggle(
      "Enable MCP Servers",
      settings.enabled,
      "saarthi.toggleEnabled",
      "When off, no server runs and agents get no MCP tools.",
    ),
    toggle(
      "Enable MCP Server Creation",
      settings.serverCreation,
      "saarthi.toggleServerCreation",
      "Lets agents write and register servers. Registering always asks you.",
    ),
    toggle(
      "Auto-approve",
      settings.mode !== "ask",
      "saarthi.toggleAutoApproval",
      'Lets agents call "Always allow" tools without asking. It is on in every mode but "ask".',
    ),
    meaningRow(meaning),
    link("Mode", "shield", "saarthi.selectMode", settings.mode),
    link("Profile", "layers", "saarthi.selectProfile", settings.profile ?? "none", "profile"),
    link("Edit Global MCP", "globe", "saarthi.editGlobalConfig"),
    link("Edit Project MCP", "root-folder", "saarthi.editProjectConfig"),
    link("Secrets", "key", "saarthi.manageSecrets"),
    link("Saved Sign-ins", "account", "saarthi.manageSignIns"),
    link("Trust", "workspace-trusted", "saarthi.manageTrust"),
    link("Remembered Answers", "checklist", "saarthi.manageApprovals"),
    link("Project Limits", "law", "saarthi.setProjectLimits", projectLimits(settings)),
    link("Lock File", "lock", "saarthi.lockTools"),
    link("Audit File", "output", "saarthi.setAuditFile", settings.auditFile ?? "none"),
  ];
}

function meaningRow(meaning: MeaningStatus | undefined): Row {
  const label = "Search by Meaning";
  const turnOn = "saarthi.turnOnSearchByMeaning";
  return new Row({
    id: "meaning",
    label,
    description: meaning?.state,
    tooltip: meaning?.message ?? "Finds tools that share no word with the query, with a model on this machine.",
    checkbox: { label, checked: Boolean(meaning), command: meaning ? "saarthi.turnOffSearchByMeaning" : turnOn },
    click: meaning?.state === "failed" ? turnOn : undefined,
  });
}

function projectLimits({ project = {} }: SettingsView): string {
  return (
    Object.entries(project)
      .map(([key, value]) => `${key}: ${String(value)}`)
      .join(", ") || "none"
  );
}

/** For an editor that takes no MCP servers from extensions. */
export function chatSetUpRow(): Row {
  return new Row({
    id: "chat",
    label: "Editor's Chat",
    description: "set up by hand",
    tooltip:
      "This editor takes no MCP servers from extensions, so the saarthi.gateway settings have no effect here. " +
      "Click to copy the gateway's config, and paste it into the editor's own MCP config.",
    icon: icon("comment-discussion"),
    click: "saarthi.copyGatewayConfig",
  });
}
