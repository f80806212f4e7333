import { type ReactNode, useMemo } from "react";
import { asObject, asText } from "../../src/common/json";
import { joined, moment, tokenCost } from "../../src/common/wording";
import { ArgumentsForm } from "../form/ArgumentsForm";
import { pastDraft, startingValues } from "../form/drafts";
import { planForm } from "../form/plan";
import { RunButtons, RunResult } from "../Run";
import { Notice, type PageProps } from "../controls";

/** `toolsPage` comes only in a runner that was opened for a tool with a page. */
export function Runner({
  data: { tool, past, run },
  actions,
  toolsPage,
}: PageProps<"runner"> & { toolsPage?: ReactNode }) {
  const defaults = tool.config?.arguments;
  const plan = useMemo(() => planForm(asObject(tool.definition.inputSchema), { defaults }), [tool, defaults]);
  const isRequired = (name: string) =>
    plan.kind === "object" && plan.members.some((each) => each.name === name && each.required);
  const initial = () => (past ? pastDraft(past) : startingValues(asObject(tool.definition.inputSchema), isRequired));
  const hints = asObject(tool.definition.annotations);
  return (
    <>
      <h1>{tool.name}</h1>
      <p className="help">
        {joined([
          tool.server,
          `agents: ${tool.permission}`,
          hints.readOnlyHint === true && "says it is read-only",
          hints.destructiveHint === true && "says it is destructive",
          tokenCost(tool.tokens),
        ])}
      </p>
      <p className="description">{asText(tool.definition.description).trim()}</p>
      {tool.permission === "deny" && <Notice kind="warning">This tool is denied: {tool.reason}.</Notice>}
      {past && (
        <Notice kind="info">
          Filled in from the call of {moment(past.time)}.
          {past.argumentsCut && " The history did not keep all of its arguments, so fill in the rest."}
        </Notice>
      )}
      <ArgumentsForm plan={plan} defaults={defaults} initial={initial} onSubmit={(values) => actions.run(values)}>
        <RunButtons label="Run" run={run} actions={actions} />
      </ArgumentsForm>
      {toolsPage}
      {tool.page && !toolsPage && (
        <Notice kind="info">This tool now has a page. Close this tab and open the tool again to see it.</Notice>
      )}
      <RunResult run={run} actions={actions} scrolls={!toolsPage} onSaveCheck={() => actions.saveCheck()} />
    </>
  );
}
