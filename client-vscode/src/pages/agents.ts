// Connecting and disconnecting agents. The page shows what would be written, and exactly that is then asked for.
import type { ConnectOptions, PageData } from "../common/pageContract";
import type { AgentChange, AgentStatus } from "../common/protocol";
import type { Services } from "../services";
import { Page } from "./page";

type Setting = Omit<PageData<"agents">, "changes" | "title" | "notice">;

const STALE = "A file changed after the preview, so its change was not made. This is the new preview.";

/** No `agents` means all that apply. `onWritten` gets the changes that were made, if there are any. */
export async function showAgentChanges(
  { backend, context, sidebar }: Services,
  agents: AgentStatus[],
  setting: Setting,
  onWritten: (written: AgentChange[], options: ConnectOptions) => void,
): Promise<void> {
  const method = setting.verb === "Connect" ? "saarthi/connectAgents" : "saarthi/disconnectAgents";
  const ids = agents.map((agent) => agent.id);
  let latestPreview = 0;

  async function request(options: ConnectOptions, only?: string[]): Promise<AgentChange[]> {
    return (await backend.request(method, { ...options, agents: ids, write: only !== undefined, only })).changes;
  }

  async function preview(options: ConnectOptions, notice?: string): Promise<void> {
    const turn = ++latestPreview;
    const changes = await request(options);
    if (turn === latestPreview) page.update({ options, changes, notice });
  }

  async function write(only: string[]): Promise<void> {
    const { options } = page.data;
    const results = await request(options, only).finally(() => sidebar.checkAgents());
    const written = results.filter((change) => change.written && !change.error);
    if (written.length) onWritten(written, options);
    if (written.length === only.length) return page.close();
    const failures = results.filter((change) => change.error && only.includes(change.id));
    await preview(options, failures.map(({ name, error }) => `${name}: ${error}`).join("\n") || STALE);
  }

  const title = `${setting.verb} ${agents.map((agent) => agent.name).join(", ") || "Agents"}`;
  const data = { ...setting, title, changes: await request(setting.options) };
  const page: Page<"agents"> = new Page(context, { kind: "agents", title, data, actions: { preview, write } });
}
