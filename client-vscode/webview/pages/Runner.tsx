import { useMemo } from "react";
import { asList, asObject, asText } from "../../src/common/json";
import type { ResultActions, RunState } from "../../src/common/pageContract";
import { duration, joined, tokenCost } from "../../src/common/wording";
import { Blocks, ResultButtons } from "../Blocks";
import { ArgumentsForm } from "../form/ArgumentsForm";
import { planForm } from "../form/plan";
import { startingValues } from "../form/values";
import { Button, Icon, Notice, type PageProps } from "../controls";

export function Runner({ data: { tool, draft, run }, actions }: PageProps<"runner">) {
  const schema = asObject(tool.definition.inputSchema);
  const plan = useMemo(
    () => planForm(asObject(tool.definition.inputSchema), { defaults: tool.config?.arguments }),
    [tool],
  );
  const initial = { ...startingValues(schema, (name) => asList(plan.schema.required).includes(name)), ...draft.values };
  const hints = asObject(tool.definition.annotations);
  const running = run?.phase === "running";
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
      {draft.notice && <Notice kind="info">{draft.notice}</Notice>}
      <ArgumentsForm key={draft.revision} plan={plan} initial={initial} onSubmit={(values) => actions.run(values)}>
        <Button primary type="submit" aria-disabled={running} title="Ctrl+Enter or ⌘Enter">
          <Icon name="play" /> Run
        </Button>
        {running && <Button onClick={() => actions.cancel()}>Cancel</Button>}
      </ArgumentsForm>
      {run && (
        <section
          aria-label="Result"
          aria-live="polite"
          onLoad={({ currentTarget }) => currentTarget.scrollIntoView({ block: "nearest" })}
        >
          <Outcome run={run} actions={actions} />
        </section>
      )}
    </>
  );
}

function Outcome({ run, actions }: { run: RunState; actions: ResultActions }) {
  switch (run.phase) {
    case "running":
      return (
        <>
          <progress max={100} value={run.percentage} />
          <p className="help" role="status">
            {run.message || "Running…"}
          </p>
        </>
      );
    case "cancelled":
      return <Notice kind="info">Cancelled. The server may already have done part of the work.</Notice>;
    case "failed":
      return <Notice kind="error">{run.message}</Notice>;
    case "done":
      return (
        <>
          <div className="bar" ref={scrollToResult}>
            <h2>
              <Icon name={run.isError ? "error" : "pass-filled"} />{" "}
              {run.isError ? "The tool reported an error" : "Result"}
              <span className="kind">{duration(run.seconds)}</span>
            </h2>
            <ResultButtons index={null} actions={actions} />
          </div>
          <Blocks preview={run.preview} actions={actions} />
        </>
      );
  }
}

function scrollToResult(heading: HTMLElement | null): void {
  heading?.parentElement?.scrollIntoView({ block: "nearest" });
}
