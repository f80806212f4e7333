import type { Backend } from "../backend/backend";
import type { PastCall } from "../common/protocol";
import { duration, joined, oneLine } from "../common/wording";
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

export async function pastCalls(backend: Backend): Promise<PastCall[]> {
  return (await backend.request("saarthi/history", { limit: SHOWN_CALLS })).calls;
}

export function callSummary(call: PastCall): string {
  const time = new Date(call.time);
  const today = time.toDateString() === new Date().toDateString();
  const outcome = OUTCOME_NAMES[call.outcome] ?? call.outcome;
  return joined([call.server, outcome, call.origin, today ? time.toLocaleTimeString() : time.toLocaleString()]);
}

export function historyRow(call: PastCall, index: number): Row {
  const facts = joined([`decision: ${call.decision}`, duration(call.duration)]);
  return new Row({
    id: rowId(call.time, index),
    call,
    label: call.tool,
    description: callSummary(call),
    tooltip: `${facts}\n${oneLine(JSON.stringify(call.arguments), 600)}`,
    icon: call.outcome === "ok" ? icon("check", "testing.iconPassed") : ERROR_ICON,
    // Saarthi's own tools have no form.
    ...(call.own ? {} : { flags: ["call"], click: "saarthi.rerun" }),
  });
}
