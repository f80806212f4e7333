import * as vscode from "vscode";
import type { Backend } from "./backend";
import type { ServerList } from "../common/protocol";
import { messageOf } from "../common/wording";

const STORAGE_KEY = "serverList.1";

/** The backend's latest list of servers and settings, kept between windows so that there is something to draw at once. */
export class Overview {
  list: ServerList | undefined;
  /** False while `list` is from an earlier run of the backend. */
  current = false;
  private latestRequest = 0;
  private oldestWanted = 0;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly backend: Backend,
    private readonly storage: vscode.Memento,
  ) {
    this.list = storage.get(STORAGE_KEY);
    backend.onNotification("saarthi/didChange", () => void this.refresh());
    backend.onDidChangeStatus(() => {
      this.current = false;
      this.oldestWanted = this.latestRequest + 1;
      void this.refresh();
    });
  }

  private async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    if (!this.backend.running) return this.changed.fire();
    try {
      const list = await this.backend.request("saarthi/listServers", {});
      // An answer can arrive after a later one, or after the backend that sent it has been told to stop.
      if (request < this.oldestWanted) return;
      this.oldestWanted = request;
      this.list = list;
      this.current = true;
      void this.storage.update(STORAGE_KEY, list);
      this.changed.fire();
    } catch (error) {
      this.backend.log.error(messageOf(error));
    }
  }
}
