import type { AgentStatus } from "../common/protocol";
import type { Backend } from "./backend";

/** The backend's list of agents. A check starts each written command, so it is made only when it may tell news. */
export class Agents {
  private checkDue = true;
  private names = new Map<string, string>();

  constructor(private readonly backend: Backend) {}

  checkNextTime(): void {
    this.checkDue = true;
  }

  async checked(): Promise<AgentStatus[]> {
    const check = this.checkDue;
    this.checkDue = false;
    const agents = await this.list(check);
    // A problem stays in view until a check finds it gone.
    if (agents.some((agent) => agent.links.some((link) => link.problem))) this.checkDue = true;
    return agents;
  }

  async list(check = false): Promise<AgentStatus[]> {
    const { agents } = await this.backend.request("saarthi/listAgents", { check });
    this.names = new Map(agents.map(({ id, name }) => [id, name]));
    return agents;
  }

  /** Gives a way to name the agent of a call. An id that Saarthi does not know stands for itself. */
  async naming(): Promise<(id: string) => string> {
    if (!this.names.size) await this.list();
    return (id) => this.names.get(id) ?? id;
  }
}
