import * as vscode from "vscode";
import type { Backend } from "./backend";
import type { ServerList } from "../shared/protocol";
import { messageOf } from "../shared/wording";

const STORAGE_KEY = "serverList.1";

/** The backend's latest list of servers and settings, kept between windows so that there is something to draw at once. */
export class Overview {
  list: ServerList | undefined;
  /** False while `list` is from an earlier run of the backend. */
  current = false;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly backend: Backend,
    private readonly storage: vscode.Memento,
  ) {
    this.list = storage.get(STORAGE_KEY);
    backend.onNotification("saarthi/didChange", () => this.refresh());
    backend.onDidChangeStatus(() => {
      this.current = false;
      this.refresh();
    });
  }

  refresh(): void {
    if (!this.backend.running) return this.changed.fire();
    this.backend.request("saarthi/listServers", {}).then(
      (list) => {
        this.list = list;
        this.current = true;
        void this.storage.update(STORAGE_KEY, list);
        this.changed.fire();
      },
      (error) => this.backend.log.error(messageOf(error)),
    );
  }
}
