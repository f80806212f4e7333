// Three ways to get a server: paste, import and write one.
import { join } from "node:path";
import * as vscode from "vscode";
import { Page } from "../pages/page";
import type { AddParams, ImportSource, NewServerCheckParams, NewServerParams } from "../common/protocol";
import type { Services } from "../services";
import { openFile } from "../ui/files";
import { showError, inform, reportFailure, withProgress } from "../ui/messages";
import { ask, pick, pickMany } from "../ui/pickers";
import { counted, joined } from "../common/wording";
import { allDestinations, chooseDestination } from "./destinations";
import { finishSetUp } from "./setUp";
import type { Commands } from "./subjects";

async function chooseOnDisk(options: vscode.OpenDialogOptions): Promise<string> {
  const [chosen] = (await vscode.window.showOpenDialog(options)) ?? [];
  if (!chosen) throw new vscode.CancellationError();
  return chosen.fsPath;
}

async function chooseNewFolder(name: string): Promise<string> {
  const title = `Make the folder ${name} in`;
  return join(await chooseOnDisk({ title, canSelectFolders: true, canSelectFiles: false }), name);
}

function namesIn(text: string): string[] {
  return text.match(/[^\s,]+/g) ?? [];
}

function importChoices(sources: ImportSource[]) {
  return sources.flatMap(({ product, entries }) =>
    entries.map(({ id, name, scope, skipped, notes, config }) => ({
      value: id,
      label: name,
      description: joined([product, skipped ? "will be skipped" : `to the ${scope} file`]),
      detail: skipped ?? joined([...notes, JSON.stringify(config)]),
      picked: !skipped,
    })),
  );
}

async function importFrom(services: Services, file?: string): Promise<void> {
  const { backend } = services;
  const { sources } = await backend.request("saarthi/importServers", { file });
  for (const source of sources) if (source.error) showError(`${source.file} could not be read: ${source.error}`);
  const choices = importChoices(sources);
  const fromFile = async () => importFrom(services, await chooseOnDisk({ title: "Import servers from" }));
  if (!choices.length)
    return inform(`No servers were found in ${file ?? "other products' config files"}.`, {
      "Choose a File…": fromFile,
    });
  const chosen = await pickMany<string | null>("Import Servers", [
    ...choices,
    { value: null, label: "Choose another file…" },
  ]);
  const only = chosen.filter((id) => id !== null);
  if (only.length) {
    const { added } = await backend.request("saarthi/importServers", { file, only, write: true });
    inform(`Imported ${counted(added.length, "server")}.`);
  }
  if (chosen.includes(null)) await fromFile();
}

export const addingCommands: Commands = {
  addServer(services) {
    const { backend } = services;
    let latest: AddParams | undefined;

    async function showPreview(params: AddParams): Promise<void> {
      latest = params;
      const preview = params.text?.trim() ? await backend.request("saarthi/previewServer", params) : undefined;
      if (latest === params) page.update({ preview });
    }

    async function add(params: AddParams): Promise<void> {
      const { added, missingSecrets = {} } = await backend.request("saarthi/addServer", params);
      page.close();
      const missing = new Map(Object.entries(missingSecrets));
      const asked = new Set<string>();
      for (const server of added) {
        const unasked = (missing.get(server) ?? []).filter((secret) => !asked.has(secret));
        for (const secret of unasked) asked.add(secret);
        await finishSetUp(services, { server, scope: params.scope, missingSecrets: unasked }).catch(reportFailure);
      }
    }

    const page: Page<"addServer"> = new Page(services.context, {
      kind: "addServer",
      title: "Add Server",
      data: { destinations: allDestinations() },
      actions: { add, preview: (params) => void showPreview(params).catch(reportFailure) },
    });
  },

  importServers: (services) => importFrom(services),

  async newServer(services) {
    const faultOf = async (params: NewServerCheckParams) =>
      (await services.backend.request("saarthi/checkNewServer", params)).fault;
    const typed = await ask("New Server", "Its name, in letters, digits, _ and -.", {
      validate: (text) => faultOf({ name: text.trim() }),
    });
    const name = typed.trim();
    const language = await pick<NewServerParams["language"]>("Language", [
      { value: "python", label: "Python" },
      { value: "typescript", label: "TypeScript", description: "needs Node.js and npm" },
    ]);
    const destination = await chooseDestination("Add its entry to", allDestinations());
    const elsewhere = await pick("Put its source in", [
      { value: false, label: "The default folder", description: "beside the config file" },
      { value: true, label: "Another folder…" },
    ]);
    const directory = elsewhere ? await chooseNewFolder(name) : undefined;
    const planned = { ...destination, name, directory };
    const fault = await faultOf(planned);
    if (fault) throw new Error(fault);
    const secrets: Record<string, string> = {};
    const names = await ask(
      "Secrets",
      "The names of any secrets that it needs, separated by spaces, such as API_KEY.",
      { optional: true, validate: (text) => faultOf({ ...planned, secrets: namesIn(text) }) },
    );
    for (const secret of namesIn(names)) {
      secrets[secret] = await ask(`Secret ${secret}`, "It is stored encrypted. Leave it empty to set it later.", {
        password: true,
        optional: true,
      });
    }
    const { uri } = await withProgress(`Creating ${name}`, (cancellation) =>
      services.backend.request("saarthi/newServer", { ...planned, language, secrets }, { cancellation }),
    );
    await openFile(uri);
    inform(`Created ${name}. Saving its source restarts it.`);
  },
};
