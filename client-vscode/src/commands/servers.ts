import * as vscode from "vscode";
import { showServerTest } from "../pages/serverTest";
import type { Server } from "../common/protocol";
import { joined } from "../common/wording";
import type { Services } from "../services";
import { openFile } from "../ui/files";
import { confirm, inform } from "../ui/messages";
import { markCurrent, pick } from "../ui/pickers";
import { changeRule } from "./outcomes";
import { pickPermission } from "./permissions";
import { chooseServer, type Command, type Commands } from "./subjects";

const TIMEOUTS = [30, 60, 120, 180, 300].map((value) => ({
  value,
  label: value < 60 ? `${value} seconds` : `${value / 60} min`,
}));

function onServer(
  title: string,
  act: (services: Services, server: Server) => unknown,
  fits?: (server: Server) => boolean,
): Command {
  return async (services, target) => act(services, await chooseServer(services, target, title, fits));
}

function update(services: Services, server: Server, set: Record<string, unknown>): Promise<void> {
  return changeRule(services, "saarthi/updateServer", { server: server.name, set });
}

async function restart({ backend }: Services, server?: string): Promise<void> {
  const { warning } = await backend.request("saarthi/describeRestart", { server });
  if (warning) await confirm(server ? `Restart "${server}" for all who use it?` : "Restart all?", warning, "Restart");
  await backend.request("saarthi/restartServer", { server });
}

export const serverCommands: Commands = {
  reloadAll: (services) => (services.backend.status.phase === "stopped" ? services.backend.start() : restart(services)),
  restartServer: onServer("Restart", (services, { name }) => restart(services, name)),
  enableServer: onServer(
    "Enable",
    (services, server) => update(services, server, { disabled: null }),
    (server) => server.disabled,
  ),
  disableServer: onServer(
    "Disable",
    (services, server) => update(services, server, { disabled: true }),
    (server) => !server.disabled,
  ),
  testServer: onServer("Test", (services, { name }) => showServerTest(services, name).firstReport),
  showLog: onServer("Show the log of", ({ logs }, { name }) => logs.show(name)),
  showTraffic: ({ traffic }) => traffic.show(),
  showServerTraffic: onServer("Show the traffic of", ({ traffic }, { name }) => traffic.show(name)),
  showTools: onServer("Show the tools of", ({ sidebar }, server) => sidebar.reveal(server)),

  traceServer: onServer("Trace the messages of", async ({ logs }, { name }) => {
    const trace = await pick(`Write the messages of ${name} to its log?`, [
      { value: true, label: "Start tracing" },
      { value: false, label: "Stop tracing" },
    ]);
    await logs.show(name, trace);
  }),

  goToEntry: onServer("Go to the entry of", (_, { uri, range }) => openFile(uri, range.start)),

  copyConfig: onServer("Copy the config of", async ({ backend }, { name }) => {
    await vscode.env.clipboard.writeText((await backend.request("saarthi/serverConfig", { server: name })).text);
    inform(`Copied the config of ${name}, with any plaintext secrets masked.`);
  }),

  setTimeout: onServer("Set the timeout of", async (services, server) => {
    const timeout = await pick(
      `How long may ${server.name} go without an answer or progress?`,
      markCurrent(TIMEOUTS, server.timeout ?? 0),
    );
    await update(services, server, { timeout });
  }),

  setServerPermission: onServer("Set the permission of", async (services, server) => {
    const permission = await pickPermission(`Permission for the server ${server.name}`, server.permission);
    await update(services, server, { permission });
  }),

  deleteServer: onServer("Delete", async ({ backend }, { name, uri, hides }) => {
    const path = (file: string) => vscode.Uri.parse(file).fsPath;
    const successor = hides && `It hides the ${hides.scope} entry in ${path(hides.uri)}, which then takes its place.`;
    await confirm(
      `Delete the server "${name}"?`,
      joined([`Its entry is removed from ${path(uri)}.`, successor], " "),
      "Delete",
    );
    await backend.request("saarthi/removeServer", { server: name });
  }),
};
