// Finds a server in a registry, and adds it.
import type { AddRegistryParams } from "../common/protocol";
import { Page } from "../pages/page";
import type { Services } from "../services";
import { openInBrowser } from "../ui/links";
import { reportFailure } from "../ui/messages";
import { allDestinations } from "./destinations";
import { finishSetUp } from "./setUp";
import type { Commands } from "./subjects";

const REDRAW_WHILE_FETCHING_MS = 1000;
let browsing: Page<"browse"> | undefined;
const serverPages = new Map<string, Page<"registryServer">>();

async function browse(services: Services): Promise<void> {
  const { backend } = services;
  const { copies } = await backend.request("saarthi/searchRegistry", { limit: 1 });
  let query = "";
  let latestSearch = 0;
  let searchedAt = 0;

  async function search(typed = query): Promise<void> {
    const request = ++latestSearch;
    [query, searchedAt] = [typed, Date.now()];
    const { servers, copies } = await backend.request("saarthi/searchRegistry", { query });
    if (request === latestSearch) page.update({ found: { query, servers }, copies });
  }

  function onProgress(): void {
    if (Date.now() - searchedAt > REDRAW_WHILE_FETCHING_MS) search().catch(reportFailure);
  }

  async function refresh(force: boolean): Promise<void> {
    page.update({ fetching: true, faults: [] });
    try {
      const { copies } = await backend.request(
        "saarthi/refreshRegistry",
        { force },
        { cancellation: page.closing, onProgress },
      );
      page.update({ faults: copies.flatMap((copy) => copy.fault ?? []) });
      await search();
    } finally {
      page.update({ fetching: false });
    }
  }

  if (browsing) return browsing.reveal();
  const page: Page<"browse"> = new Page(services.context, {
    kind: "browse",
    title: "Browse Servers",
    data: { copies, faults: [], fetching: true },
    actions: {
      search,
      refresh: () => refresh(true),
      // A failure would show below the whole list.
      open: (name) => showServer(services, name, search).catch(reportFailure),
    },
  });
  browsing = page;
  void page.closed.then(() => (browsing = undefined));
  await refresh(false);
}

async function showServer(services: Services, name: string, onAdded: () => Promise<void>): Promise<void> {
  const { backend } = services;
  const server = await backend.request("saarthi/registryServer", { name });
  const shown = serverPages.get(server.revision);
  if (shown) return shown.reveal();
  let latest: AddRegistryParams | undefined;

  async function showPreview(params: AddRegistryParams): Promise<void> {
    latest = params;
    const preview = await backend.request("saarthi/previewRegistryServer", params);
    if (latest === params) page.update({ preview });
  }

  async function add(params: AddRegistryParams): Promise<void> {
    const { server } = await backend.request("saarthi/addRegistryServer", params);
    page.close();
    onAdded().catch(reportFailure);
    // A secret that was left empty is not asked for again at once. The test offers to set it.
    await finishSetUp(services, { server, scope: params.scope, missingSecrets: [] }).catch(reportFailure);
  }

  const page: Page<"registryServer"> = new Page(services.context, {
    kind: "registryServer",
    title: `Add ${server.suggestedName}`,
    data: { server, destinations: allDestinations() },
    actions: { add, openLink: openInBrowser, preview: (params) => void showPreview(params).catch(reportFailure) },
  });
  serverPages.set(server.revision, page);
  void page.closed.then(() => serverPages.delete(server.revision));
}

export const browsingCommands: Commands = { browseServers: browse };
