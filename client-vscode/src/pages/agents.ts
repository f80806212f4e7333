// Connecting and disconnecting agents. The page shows what would be written, and exactly that is then asked for.
import type { ConnectOptions, PageData } from "../common/pageContract";
import type { AgentChange, AgentStatus } from "../common/protocol";
import type { Services } from "../services";
import { messageOf } from "../common/wording";
import { problemsOf } from "../sidebar/agentRows";
import { inform } from "../ui/messages";
import { Page } from "./page";

type Setting = Omit<PageData<"agents">, "changes" | "title" | "problems" | "notice">;

/** What turned out otherwise than the preview said. */
function newNotes(shown: AgentChange[], results: AgentChange[]): string[] {
  return results.flatMap(({ id, name, notes }) => {
    const known = shown.find((change) => change.id === id)?.notes ?? [];
    return notes.filter((note) => !known.includes(note)).map((note) => `${name}: ${note}`);
  });
}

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
    let failure: string;
    try {
      const results = (await request(options, only)).filter((change) => only.includes(change.id));
      const written = results.filter((change) => change.written);
      if (written.length) onWritten(written, options);
      for (const note of newNotes(page.data.changes, results)) inform(note);
      failure = results.flatMap(({ name, error }) => (error ? `${name}: ${error}` : [])).join("\n");
    } catch (error) {
      failure = messageOf(error);
    }
    sidebar.checkAgents();
    if (failure) await preview(options, failure);
    else page.close();
  }

  const title = `${setting.verb} ${agents.map((agent) => agent.name).join(", ") || "Agents"}`;
  const data = { ...setting, title, problems: agents.flatMap(problemsOf), changes: await request(setting.options) };
  const page: Page<"agents"> = new Page(context, { kind: "agents", title, data, actions: { preview, write } });
}
