import * as vscode from "vscode";
import type { FromPage, ToPage } from "../common/pageContract";
import { messageOf } from "../common/wording";

export type RequestHandlers = Record<string, (argument: never, cancellation: vscode.CancellationToken) => unknown>;

/** Answers a webview's requests. Unlike an action, each has a reply, and can be cancelled. */
export class Replies {
  private readonly underWay = new Map<number, vscode.CancellationTokenSource>();

  constructor(
    private readonly handlers: RequestHandlers,
    private readonly post: (message: ToPage) => void,
  ) {}

  async answer({ id, name, argument }: Extract<FromPage, { type: "request" }>): Promise<void> {
    if (!Object.hasOwn(this.handlers, name)) return;
    const source = new vscode.CancellationTokenSource();
    this.underWay.set(id, source);
    let reply: { value: unknown } | { error: string };
    try {
      reply = { value: await this.handlers[name]?.(argument as never, source.token) };
    } catch (error) {
      reply = { error: messageOf(error) };
    }
    if (source.token.isCancellationRequested) return;
    this.underWay.delete(id);
    this.post({ type: "reply", id, ...reply });
  }

  cancel(id: number): void {
    this.underWay.get(id)?.cancel();
    this.underWay.delete(id);
  }

  cancelAll(): void {
    for (const id of this.underWay.keys()) this.cancel(id);
  }
}
