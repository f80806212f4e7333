// After a change to a rule: shows the backend's word on what now decides, with its steps as buttons.
import * as vscode from "vscode";
import type { Changed, Method, Outcome, Params, Result } from "../common/protocol";
import type { Services } from "../services";
import { inform, warn } from "../ui/messages";

type RuleMethod = { [M in Method]: "outcome" extends keyof Result<M> ? M : never }[Method];

const REVIEWS = { trust: "saarthi.trustServer", entry: "saarthi.goToEntry" };

export async function changeRule<M extends RuleMethod>(
  services: Services,
  method: M,
  params: Params<M>,
): Promise<void> {
  const { outcome }: Changed = await services.backend.request(method, params);
  if (!outcome) return;
  const buttons = Object.fromEntries(outcome.steps.map((step) => [step.label, () => take(services, step)]));
  (outcome.outranked ? warn : inform)(outcome.text, buttons);
}

function take(services: Services, step: Outcome["steps"][number]): unknown {
  if ("review" in step) return vscode.commands.executeCommand(REVIEWS[step.review], step.server);
  return changeRule(services, step.method as RuleMethod, step.params as Params<RuleMethod>);
}
