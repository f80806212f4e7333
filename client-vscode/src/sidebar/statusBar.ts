import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Overview } from "../backend/overview";

export function createStatusBar(backend: Backend, overview: Overview): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Saarthi MCP";
  item.command = "saarthi.servers.focus";

  function show(text: string, meaning: string): void {
    item.text = text;
    item.tooltip = `Saarthi MCP: ${meaning}`;
    item.accessibilityInformation = { label: item.tooltip, role: "button" };
    item.show();
  }

  function draw(): void {
    const { list, current } = overview;
    if (backend.status.phase === "stopped") return show("$(error) MCP", "the backend is not running");
    if (!list || !current) return show("$(loading~spin) MCP", "starting");
    if (!list.settings.enabled) return show("$(plug) MCP off", "servers are turned off");
    const ready = list.servers.filter((server) => server.state === "ready").length;
    const attention = list.servers.filter((server) => server.needsAttention).length + list.faults.length;
    const warning = attention ? ` $(warning) ${attention}` : "";
    const need = attention === 1 ? "needs" : "need";
    show(`$(plug) MCP ${ready}${warning}`, `${ready} ready, ${attention} ${need} attention`);
  }

  draw();
  return vscode.Disposable.from(item, overview.onDidChange(draw));
}
