import * as vscode from "vscode";
import type { Agents } from "../backend/agents";
import type { Backend } from "../backend/backend";
import type { Inbox } from "../backend/inbox";
import type { Overview } from "../backend/overview";
import type { Server } from "../common/protocol";
import { counted, joined } from "../common/wording";
import { agentRows } from "./agentRows";
import { type HistoryFilter, historyRow, pastCalls } from "./historyRows";
import { noticeRows, recoveryRows } from "./noticeRows";
import { questionRow } from "./questions";
import type { Row } from "./row";
import { RowView } from "./rowView";
import { lastKnownRow, serverRow } from "./serverRows";
import { chatSetUpRow, settingsRows } from "./settingsRows";

// Other processes write the history too, so no notification could cover it.
const HISTORY_POLL_MS = 3000;
const NOT_STARTED = "These appear once the backend has started.";

export class Sidebar implements vscode.Disposable {
  readonly history: RowView;
  private readonly servers: RowView;
  private readonly agentsView: RowView;
  private readonly settings: RowView;
  private readonly historyPoll = setInterval(() => {
    if (this.history.view.visible && vscode.window.state.focused) this.history.refresh();
  }, HISTORY_POLL_MS);
  // Agents are installed, connected and used outside this window.
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && !this.wasFocused) this.refreshAgents();
      this.wasFocused = focused;
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("saarthi.gateway.enabled")) this.refreshAgents();
    }),
  );
  historyFilter: HistoryFilter = {};
  private wasFocused = vscode.window.state.focused;

  constructor(
    private readonly backend: Backend,
    private readonly overview: Overview,
    private readonly agents: Agents,
    inbox: Inbox,
    { reachesChat }: { reachesChat: boolean },
  ) {
    this.servers = new RowView("saarthi.servers", () => this.serverRows(), { showCollapseAll: true });
    this.settings = new RowView("saarthi.settings", () => {
      if (!overview.list) return [];
      const rows = settingsRows(overview.list);
      return reachesChat ? rows : [chatSetUpRow(), ...rows];
    });
    this.history = new RowView("saarthi.history", () => this.historyRows());
    this.history.view.onDidChangeVisibility(({ visible }) => {
      if (visible) this.history.refresh();
    });
    this.agentsView = new RowView("saarthi.agents", async () => {
      const rows = backend.running ? agentRows(await agents.checked()) : [];
      return [...inbox.questions.map(questionRow), ...rows];
    });
    inbox.onDidChange(() => {
      const { length } = inbox.questions;
      this.agentsView.view.badge = { value: length, tooltip: `${counted(length, "question")} from agents` };
      this.refreshAgents();
    });
    this.agentsView.view.onDidChangeVisibility(() => this.refreshAgents());
    backend.onDidChangeStatus(() => this.checkAgents());
    overview.onDidChange(() => this.draw());
    this.draw();
  }

  get visible(): boolean {
    return this.servers.view.visible;
  }

  async reveal(server: Server): Promise<void> {
    await this.servers.view.reveal(serverRow(this.backend, server), { expand: true, focus: true });
  }

  checkAgents(): void {
    this.agents.checkNextTime();
    this.refreshAgents();
  }

  filterHistory(filter: HistoryFilter): void {
    this.historyFilter = filter;
    this.history.view.description = joined([filter.agent, filter.server, filter.outcome]);
    this.history.refresh();
  }

  dispose(): void {
    this.listeners.dispose();
    clearInterval(this.historyPoll);
    for (const each of [this.servers, this.agentsView, this.settings, this.history]) each.view.dispose();
  }

  private async historyRows(): Promise<Row[]> {
    const calls = this.backend.running ? await pastCalls(this.backend, this.agents, this.historyFilter) : [];
    const isFiltered = Object.values(this.historyFilter).some(Boolean);
    this.history.showMessage(isFiltered && !calls.length ? "No call fits the filter." : undefined);
    return calls.map(historyRow);
  }

  private refreshAgents(): void {
    this.agentsView.showMessage(this.backend.running ? undefined : NOT_STARTED);
    if (this.agentsView.view.visible) this.agentsView.refresh();
  }

  private draw(): void {
    const { list, current } = this.overview;
    const servers = list && current ? list.servers : [];
    const attention = servers.filter((server) => server.needsAttention).length;
    this.servers.showMessage(this.message());
    this.servers.view.badge = { value: attention, tooltip: `${counted(attention, "server")} to look at` };
    this.settings.view.description = list && !current ? "last known" : undefined;
    this.settings.showMessage(list ? undefined : NOT_STARTED);
    for (const each of [this.servers, this.settings, this.history]) each.refresh();
  }

  private message(): string | undefined {
    const { status } = this.backend;
    if (status.phase === "stopped") return status.reason;
    if (!this.overview.current)
      return this.overview.list?.servers.length ? "Starting. This is the last known state." : "Starting…";
    return vscode.workspace.isTrusted
      ? undefined
      : "This workspace is in Restricted Mode, so project servers and local commands do not run.";
  }

  private serverRows(): Row[] {
    const { list, current } = this.overview;
    if (list && current) return [...noticeRows(list), ...list.servers.map((server) => serverRow(this.backend, server))];
    return [
      ...(this.backend.status.phase === "stopped" ? recoveryRows() : []),
      ...(list?.servers.map(lastKnownRow) ?? []),
    ];
  }
}
