import * as vscode from "vscode";
import type { Backend } from "./backend";
import { messageOf } from "../common/wording";

/** One output channel for each server whose log has been opened. */
export class ServerLogs implements vscode.Disposable {
  private readonly channels = new Map<string, vscode.OutputChannel>();

  constructor(private readonly backend: Backend) {
    backend.onNotification("saarthi/didLog", ({ server, text }) => this.channels.get(server)?.append(text));
    backend.onDidChangeStatus(() => {
      if (!backend.running) return;
      for (const server of this.channels.keys())
        this.follow(server).catch((error) => backend.log.warn(messageOf(error)));
    });
  }

  async show(server: string, trace?: boolean): Promise<void> {
    (await this.follow(server, trace)).show(true);
  }

  dispose(): void {
    for (const channel of this.channels.values()) channel.dispose();
  }

  private async follow(server: string, trace?: boolean): Promise<vscode.OutputChannel> {
    const { text } = await this.backend.request("saarthi/serverLog", { server, follow: true, trace });
    const channel = this.channels.get(server) ?? vscode.window.createOutputChannel(`Saarthi MCP: ${server}`);
    this.channels.set(server, channel);
    channel.replace(text);
    return channel;
  }
}
