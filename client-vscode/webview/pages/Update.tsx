import { useState } from "react";
import type { ToolComparison } from "../../src/common/protocol";
import type { Values } from "../../src/common/registryPages";
import { Button, Diff, Form, Notice, type PageProps } from "../controls";
import { Remarks, ValueFields } from "../newEntry";
import { usePreview } from "../usePreview";

function ToolChanges({ comparison: { summary, changes } }: { comparison: ToolComparison }) {
  return (
    <>
      <p>{summary}</p>
      {changes.map(({ tool, kind, diff }) => (
        <section key={tool} aria-label={`${tool}: ${kind}`}>
          <strong>{tool}</strong>
          <span className="kind">{kind}</span>
          {diff && <Diff text={diff} />}
        </section>
      ))}
    </>
  );
}

export function Update({ data: { preview, comparison, failure }, actions, pending }: PageProps<"update">) {
  const [values, setValues] = useState<Values>({});
  const previewNow = usePreview(actions, values);
  const isComparing = pending.includes("compare");
  const isBusy = isComparing || pending.includes("update");

  function take(action: "compare" | "update"): void {
    previewNow();
    actions[action](values);
  }

  return (
    <Form onSubmit={() => take(comparison ? "update" : "compare")}>
      <h1>
        Update {preview.server} from {preview.version} to {preview.newer}
      </h1>
      <ValueFields fields={preview.fields} values={values} onChange={setValues} />
      <Remarks of={preview} />
      <h2>Its entry</h2>
      <Diff text={preview.diff} />
      <h2>Its tools</h2>
      <div aria-live="polite">
        {comparison ? (
          <ToolChanges comparison={comparison} />
        ) : (
          <p className="help">
            To compare them, Saarthi starts the new version once, with this entry's secrets and sandbox.
          </p>
        )}
        {isComparing && <progress />}
        {failure && <Notice kind="error">{failure}</Notice>}
      </div>
      <div className="buttons pinned footer">
        <Button primary type="submit" disabled={isBusy}>
          {comparison ? "Update and Test" : "Compare Tools"}
        </Button>
        {!comparison && (
          <Button disabled={isBusy} onClick={() => take("update")}>
            Update Without Comparing
          </Button>
        )}
      </div>
    </Form>
  );
}
