import { saveCheck } from "../checks/saving";
import { toJson } from "../common/exactJson";
import type { PastCall, SaveCheckParams, Tool } from "../common/protocol";
import { messageOf, moment } from "../common/wording";
import type { Services } from "../services";
import { appHost } from "./appHost";
import { Page } from "./page";
import { runActions } from "./running";

const openRunners = new Map<string, Page<"runner">>();

/** The tool as it is now, if its server lists it. */
export async function currentTool({ backend }: Services, server: string, name: string): Promise<Tool | undefined> {
  const { tools } = await backend.request("saarthi/listTools", { server });
  return tools.find((each) => each.name === name);
}

/** A tool has one page, and so has each past call, so that opening one never replaces what another holds. */
export function openRunner(services: Services, tool: Tool, past?: PastCall): void {
  const key = toJson([tool.server, tool.name, past?.time, past?.arguments]);
  const known = openRunners.get(key);
  if (known) return known.reveal();
  const page = createRunner(services, tool, past);
  openRunners.set(key, page);
  void page.closed.then(() => openRunners.delete(key));
}

function createRunner(services: Services, tool: Tool, past: PastCall | undefined): Page<"runner"> {
  const { backend, context, overview, sidebar } = services;
  const { server, name } = tool;
  const app = tool.page ? appHost(services, server, name) : undefined;
  let answered: SaveCheckParams | undefined;
  const actions = runActions(services, {
    server,
    name,
    async send(values, options) {
      const call = { server, tool: name, arguments: values, origin: "user", drawsApps: app !== undefined } as const;
      const answer = backend.request("saarthi/callTool", call, options).finally(() => sidebar.history.refresh());
      app?.follow(values, answer);
      page.update({ runs: page.data.runs + 1 });
      answered = { server, tool: name, arguments: values, result: await answer };
      return answer;
    },
    show: (run) => page.update({ run }),
  });
  const page: Page<"runner"> = new Page(context, {
    kind: "runner",
    title: past ? `Run ${name} (${moment(past.time)})` : `Run ${name}`,
    data: { tool, past, runs: 0 },
    actions: { ...actions, saveCheck: () => answered && saveCheck(backend, answered) },
    appRequests: app?.requests,
  });

  async function followTool(): Promise<void> {
    const now = overview.current && (await currentTool(services, server, name));
    if (now && toJson(now) !== toJson(page.data.tool)) page.update({ tool: now });
  }
  const following = overview.onDidChange(() => followTool().catch((error) => backend.log.debug(messageOf(error))));
  void page.closed.then(() => {
    following.dispose();
    actions.cancel();
  });
  return page;
}
