import type { Agents } from "../backend/agents";
import type { Backend } from "../backend/backend";
import { toJson } from "../common/exactJson";
import type { PastCall } from "../common/protocol";
import { duration, joined, moment, oneLine } from "../common/wording";
import { ERROR_ICON, icon, Row, rowId } from "./row";

const SHOWN_CALLS = 200;
const OUTCOME_NAMES: Record<string, string> = {
  toolError: "tool error",
  serverError: "server error",
  invalidArguments: "bad arguments",
  unknownServer: "no such server",
  unknownTool: "no such tool",
  tooLarge: "too large",
  invalidConfig: "bad config",
};

/** Each call's `agent` is a name to show, in place of the id. */
export async function pastCalls(backend: Backend, agents: Agents): Promise<PastCall[]> {
  const { calls } = await backend.request("saarthi/history", { limit: SHOWN_CALLS });
  const nameOf = await agents.naming();
  return calls.map((call) => ({ ...call, agent: call.agent && nameOf(call.agent) }));
}

export function callSummary(call: PastCall): string {
  const outcome = call.decision === "unanswered" ? "no answer" : (OUTCOME_NAMES[call.outcome] ?? call.outcome);
  return joined([call.server, outcome, call.agent ?? call.origin, moment(call.time)]);
}

export function historyRow(call: PastCall, index: number): Row {
  const facts = joined([`decision: ${call.decision}`, duration(call.duration)]);
  return new Row({
    id: rowId(call.time, index),
    call,
    label: call.tool,
    description: callSummary(call),
    tooltip: `${facts}\n${oneLine(toJson(call.arguments), 600)}`,
    icon: call.outcome === "ok" ? icon("check", "testing.iconPassed") : ERROR_ICON,
    // Saarthi's own tools have no form.
    ...(call.own ? {} : { flags: ["call"], click: "saarthi.rerun" }),
  });
}
