import type { Agents } from "../backend/agents";
import type { Backend } from "../backend/backend";
import { toJson } from "../common/exactJson";
import type { Params, PastCall } from "../common/protocol";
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
  sent: "sent, no answer yet",
};
const APPROVERS: Record<NonNullable<PastCall["approvedBy"]>, string> = {
  user: "your own call",
  rule: "allowed by a rule",
  editor: "approved in the editor",
  terminal: "approved in a terminal",
  agentsForm: "approved in the agent",
  leftToAgent: "asking was left to the agent",
};

export type HistoryFilter = Omit<Params<"saarthi/history">, "limit">;

/** Each call's `agent` is a name to show, in place of the id. */
export async function pastCalls(backend: Backend, agents: Agents, filter: HistoryFilter = {}): Promise<PastCall[]> {
  const { calls } = await backend.request("saarthi/history", { ...filter, limit: SHOWN_CALLS });
  const nameOf = await agents.naming();
  return calls.map((call) => ({ ...call, agent: call.agent ? nameOf(call.agent) : call.client }));
}

export function callSummary(call: PastCall): string {
  const outcome = call.decision === "unanswered" ? "no answer" : (OUTCOME_NAMES[call.outcome] ?? call.outcome);
  return joined([call.server, call.kind, outcome, call.agent ?? call.origin, moment(call.time)]);
}

export function historyRow(call: PastCall, index: number): Row {
  const facts = joined([
    `decision: ${call.decision}`,
    call.approvedBy && APPROVERS[call.approvedBy],
    call.rule && `rule: ${call.rule}`,
    duration(call.duration),
  ]);
  return new Row({
    id: rowId(call.time, index),
    call,
    label: call.tool,
    description: callSummary(call),
    tooltip: joined([facts, call.project && `In ${call.project}`, oneLine(toJson(call.arguments), 600)], "\n"),
    icon: outcomeIcon(call),
    // Only a server's tool has a form.
    ...(call.own || call.kind ? {} : { flags: ["call"], click: "saarthi.rerun" }),
  });
}

function outcomeIcon({ outcome }: PastCall): typeof ERROR_ICON {
  if (outcome === "ok") return icon("check", "testing.iconPassed");
  return outcome === "sent" ? icon("arrow-right") : ERROR_ICON;
}
