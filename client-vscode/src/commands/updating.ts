// Moves a server that came from a registry to its newer version.
import type { Values } from "../common/registryPages";
import { counted, joined, messageOf } from "../common/wording";
import { Page } from "../pages/page";
import type { Services } from "../services";
import { inform, reportFailure, warn, withProgress } from "../ui/messages";
import { pick } from "../ui/pickers";
import { finishSetUp } from "./setUp";
import { type Commands, subjectOf } from "./subjects";

const updatePages = new Map<string, Page<"update">>();

async function showUpdate(services: Services, server: string): Promise<void> {
  const { backend } = services;
  const first = await withProgress(`Looking for a newer ${server}`, (cancellation) =>
    backend.request("saarthi/previewUpdate", { server }, { cancellation }),
  );
  const open = updatePages.get(first.revision);
  if (open) return open.reveal();
  const shown = { server, revision: first.revision };
  let latest: Values | undefined;

  async function showPreview(values: Values): Promise<void> {
    latest = values;
    const preview = await backend.request("saarthi/previewUpdate", { ...shown, values });
    if (latest === values) page.update({ preview: { ...preview, warnings: first.warnings } });
  }

  async function compare(values: Values): Promise<void> {
    page.update({ failure: undefined });
    try {
      const comparison = await backend.request(
        "saarthi/compareUpdate",
        { ...shown, values },
        { cancellation: page.closing },
      );
      page.update({ comparison });
    } catch (error) {
      page.update({ failure: messageOf(error) });
    }
  }

  async function update(values: Values): Promise<void> {
    await backend.request("saarthi/applyUpdate", { ...shown, values });
    page.close();
    await finishSetUp(services, { server, missingSecrets: [] }).catch(reportFailure);
  }

  const page: Page<"update"> = new Page(services.context, {
    kind: "update",
    title: `Update ${server}`,
    data: { preview: first },
    // The action that follows a preview says what is wrong.
    actions: { compare, update, preview: (values) => void showPreview(values).catch(() => undefined) },
  });
  updatePages.set(first.revision, page);
  void page.closed.then(() => updatePages.delete(first.revision));
}

async function chooseOutdated({ backend }: Services): Promise<string | undefined> {
  const { servers } = await withProgress("Looking for newer versions", (cancellation) =>
    backend.request("saarthi/checkUpdates", {}, { cancellation }),
  );
  for (const { server, fault } of servers) if (fault) warn(`${server} could not be checked. ${fault}`);
  const choices = servers
    .filter((each) => each.newer)
    .map(({ server, version, newer, caution }) => ({
      value: server,
      label: server,
      description: joined([`${version} to ${newer}`, caution]),
    }));
  if (choices.length) return pick("Update Server", choices);
  const checked = servers.filter((each) => !each.fault).length;
  if (checked) inform(`Checked ${counted(checked, "server")}, and found no newer version.`);
  if (!servers.length) inform("No server came from a registry. Change the others' versions in their entries.");
}

export const updatingCommands: Commands = {
  async updateServer(services, target) {
    const named = typeof target === "string" ? target : subjectOf(target).server?.name;
    const server = named ?? (await chooseOutdated(services));
    if (server !== undefined) await showUpdate(services, server);
  },
};
