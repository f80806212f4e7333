import * as vscode from "vscode";
import type { SnippetParams } from "../common/protocol";
import { inform } from "../ui/messages";
import { pick } from "../ui/pickers";
import type { Commands } from "./subjects";

const CLIENT_NAMES: Record<NonNullable<SnippetParams["client"]>, string> = {
  "claude-code": "Claude Code",
  cursor: "Cursor",
  "claude-desktop": "Claude Desktop",
  windsurf: "Windsurf",
  zed: "Zed",
  codex: "Codex",
  vscode: "VS Code, through its own mcp.json",
  other: "Another client",
};

export const backendCommands: Commands = {
  restartBackend: ({ backend }) => backend.start(),
  reinstallBackend: ({ backend }) => backend.start({ reinstall: true }),
  showBackendLog: ({ backend }) => backend.log.show(),

  async copyGatewayConfig({ backend }) {
    const clients = Object.entries(CLIENT_NAMES).map(([value, label]) => ({
      value: value as SnippetParams["client"],
      label,
    }));
    const client = await pick("Copy the gateway config for", clients);
    const search = await pick("What should the agent get?", [
      { value: false, label: "All tools" },
      {
        value: true,
        label: "A tool search",
        detail: "Three small tools in place of the full list, which saves context.",
      },
    ]);
    const names = Object.keys((await backend.request("saarthi/listProfiles", {})).profiles);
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
