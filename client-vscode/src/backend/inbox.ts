import * as vscode from "vscode";
import type { Question } from "../common/protocol";
import { messageOf } from "../common/wording";
import type { Backend } from "./backend";

/** Other agents' questions that have no answer yet. */
export class Inbox {
  questions: Question[] = [];
  private refreshing = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly backend: Backend) {
    backend.onNotification("saarthi/didChangeQuestions", () => this.refresh());
    backend.onDidChangeStatus(() => this.refresh());
  }

  private refresh(): void {
    const { backend } = this;
    this.refreshing = this.refreshing.then(async () => {
      try {
        this.questions = backend.running ? (await backend.request("saarthi/listQuestions", {})).questions : [];
      } catch (error) {
        this.questions = [];
        backend.log.error(messageOf(error));
      }
      this.changed.fire();
    });
  }
}
