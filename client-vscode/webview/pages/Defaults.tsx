import { useMemo } from "react";
import { asObject } from "../../src/common/json";
import { ArgumentsForm } from "../form/ArgumentsForm";
import { planForm } from "../form/plan";
import { Button, type PageProps } from "../controls";

export function Defaults({ data: { tool }, actions, pending }: PageProps<"defaults">) {
  const plan = useMemo(() => planForm(asObject(tool.definition.inputSchema), { allOptional: true }), [tool]);
  return (
    <>
      <h1>Default arguments of {tool.name}</h1>
      <p className="help">{tool.server}</p>
      <p>
        These are sent when the caller leaves an argument out. Text can hold variables, such as{" "}
        <code>{"${projectDir}"}</code> and <code>{"${secret:NAME}"}</code>. For a plain <code>{"${"}</code>, write{" "}
        <code>{"$${"}</code>.
      </p>
      <ArgumentsForm
        plan={plan}
        initial={() => tool.config?.arguments ?? {}}
        onSubmit={(values) => actions.save(values)}
      >
        <Button primary type="submit" disabled={pending.includes("save")}>
          Save
        </Button>
      </ArgumentsForm>
    </>
  );
}
