import { saveCheck } from "../checks/saving";
import { toJson } from "../common/exactJson";
import { currentTool, openRunner } from "../pages/runner";
import type { PastCall } from "../common/protocol";
import type { Services } from "../services";
import { callSummary, type HistoryFilter, pastCalls } from "../sidebar/historyRows";
import { confirm } from "../ui/messages";
import { pick } from "../ui/pickers";
import { type Commands, subjectOf } from "./subjects";

const FILTERS = [
  { value: "agent", label: "Agent" },
  { value: "server", label: "Server" },
  { value: "outcome", label: "Outcome" },
] as const;

function valuesOf(call: PastCall): Record<keyof HistoryFilter, string | string[]> {
  const outcome = call.outcome === "ok" ? "ok" : [call.outcome, "failed"];
  return { agent: call.client ?? call.agent ?? call.origin, server: call.server, outcome };
}

async function chooseCall({ backend, agents }: Services, target: unknown, title: string): Promise<PastCall> {
  const given = subjectOf(target).call;
  if (given) return given;
  const calls = (await pastCalls(backend, agents)).filter((call) => !call.own && !call.kind);
  const choices = calls.map((value) => ({
    value,
    label: value.tool,
    description: callSummary(value),
    detail: toJson(value.arguments),
  }));
  return pick(title, choices, "No server's tool has been called yet.");
}

export const historyCommands: Commands = {
  refreshHistory: ({ sidebar }) => sidebar.history.refresh(),

  async filterHistory({ backend, sidebar }) {
    const current = sidebar.historyFilter;
    const key = await pick("Filter the history by", [
      ...FILTERS.map(({ value, label }) => ({ value, label, description: current[value] ?? "any" })),
      { value: undefined, label: "Show All Calls" },
    ]);
    if (!key) return sidebar.filterHistory({});
    const { calls } = await backend.request("saarthi/history", {});
    const seen = new Set(calls.flatMap((call) => valuesOf(call)[key]));
    const choices = [...seen].sort().map((value) => ({ value, label: value }));
    const value = await pick(`Show which ${key}?`, [{ value: undefined, label: "Any" }, ...choices]);
    sidebar.filterHistory({ ...current, [key]: value });
  },

  /** Fills in the form and leaves Run to the user, as the history holds masked and shortened values. */
  async rerun(services, target) {
    const call = await chooseCall(services, target, "Run again");
    const tool = await currentTool(services, call.server, call.tool);
    if (!tool) throw new Error(`"${call.server}" does not offer "${call.tool}" now. Check that the server is ready.`);
    openRunner(services, tool, call);
  },

  async saveAsCheck(services, target) {
    const call = await chooseCall(services, target, "Save as check");
    await saveCheck(services.backend, { callId: call.id ?? "" });
  },

  async clearHistory({ backend, sidebar }) {
    await confirm(
      "Clear the call history?",
      "This forgets the calls of the editor, the command line and the gateway.",
      "Clear",
    );
    await backend.request("saarthi/clearHistory", {});
    sidebar.history.refresh();
  },
};
