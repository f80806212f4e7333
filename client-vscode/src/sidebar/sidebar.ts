import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";
import type { Server } from "../common/protocol";
import { counted } from "../common/wording";
import { historyRow, pastCalls } from "./historyRows";
import { noticeRows, recoveryRows } from "./noticeRows";
import type { Row } from "./row";
import { RowView } from "./rowView";
import { lastKnownRow, serverRow } from "./serverRows";
import { chatSetUpRow, settingsRows } from "./settingsRows";

// Other processes write the history too, so no notification could cover it.
const HISTORY_POLL_MS = 3000;

export class Sidebar implements vscode.Disposable {
  readonly history: RowView;
  private readonly servers: RowView;
  private readonly settings: RowView;
  private readonly historyPoll = setInterval(() => {
    if (this.history.view.visible && vscode.window.state.focused) this.history.refresh();
  }, HISTORY_POLL_MS);

  constructor(
    private readonly backend: Backend,
    private readonly overview: Overview,
    { reachesChat }: { reachesChat: boolean },
  ) {
    this.servers = new RowView("saarthi.servers", () => this.serverRows(), { showCollapseAll: true });
    this.settings = new RowView("saarthi.settings", () => {
      if (!overview.list) return [];
      const rows = settingsRows(overview.list.settings);
      return reachesChat ? rows : [chatSetUpRow(), ...rows];
    });
    this.history = new RowView("saarthi.history", async () =>
      backend.running ? (await pastCalls(backend)).map(historyRow) : [],
    );
    this.history.view.onDidChangeVisibility(({ visible }) => {
      if (visible) this.history.refresh();
    });
    overview.onDidChange(() => this.draw());
    this.draw();
  }

  get visible(): boolean {
    return this.servers.view.visible;
  }

  async reveal(server: Server): Promise<void> {
    await this.servers.view.reveal(serverRow(this.backend, server), { expand: true, focus: true });
  }

  dispose(): void {
    clearInterval(this.historyPoll);
    for (const each of [this.servers, this.settings, this.history]) each.view.dispose();
  }

  private draw(): void {
    const { list, current } = this.overview;
    const servers = list && current ? list.servers : [];
    const attention = servers.filter((server) => server.needsAttention).length;
    this.servers.showMessage(this.message());
    this.servers.view.badge = { value: attention, tooltip: `${counted(attention, "server")} to look at` };
    this.settings.view.description = list && !current ? "last known" : undefined;
    this.settings.showMessage(list ? undefined : "These appear once the backend has started.");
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
