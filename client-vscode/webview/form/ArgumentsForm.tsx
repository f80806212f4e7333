import { Component, type ReactNode, useState } from "react";
import { asObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { Form, Notice } from "../controls";
import { Fields } from "./Fields";
import { JsonInput } from "./JsonInput";
import type { Plan } from "./plan";
import { filledValues } from "./values";

interface Props {
  plan: Plan;
  initial: Json;
  onSubmit: (values: Json) => void;
  /** The buttons. */
  children: ReactNode;
}

/** A tool's arguments, as fields or as raw JSON. The JSON is sent exactly as it is written. */
export function ArgumentsForm({ plan, initial, onSubmit, children }: Props) {
  const [values, setValues] = useState(initial);
  const [raw, setRaw] = useState(false);
  const outgoing = () => (raw ? values : filledValues(plan, values));
  const hasFields = Boolean(plan.schema.anyOf) || Object.keys(plan.schema.properties ?? {}).length > 0;

  const viewButton = (label: string, isRaw: boolean) => (
    <button
      type="button"
      aria-pressed={raw === isRaw}
      onClick={({ currentTarget }) => {
        // Switching views would drop JSON that does not parse, so its error is shown instead.
        const boxes = [...(currentTarget.form?.querySelectorAll("textarea") ?? [])];
        const invalid = boxes.find((box) => box.validity.customError);
        if (invalid) {
          invalid.reportValidity();
          return;
        }
        setValues(outgoing());
        setRaw(isRaw);
      }}
    >
      {label}
    </button>
  );

  return (
    <Form onSubmit={() => onSubmit(outgoing())}>
      <div className="bar">
        <h2>Arguments</h2>
        <span className="views">
          {viewButton("Form", false)}
          {viewButton("JSON", true)}
        </span>
      </div>
      {raw && (
        <JsonInput
          aria-label="Arguments as JSON"
          objectOnly
          initial={values}
          onChange={(value) => setValues(asObject(value))}
        />
      )}
      {!raw && !hasFields && <p className="help">This tool lists no arguments.</p>}
      {!raw && hasFields && (
        <FormErrorBoundary>
          <div ref={focusFirstField}>
            <Fields plan={plan} values={values} onChange={setValues} />
          </div>
        </FormErrorBoundary>
      )}
      <div className="buttons">{children}</div>
    </Form>
  );
}

function focusFirstField(fields: HTMLElement | null): void {
  fields?.querySelector<HTMLElement>("input, select, textarea, button")?.focus({ preventScroll: true });
}

class FormErrorBoundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    return this.state.failed ? (
      <Notice kind="warning">These arguments cannot be shown as a form. Use the JSON view.</Notice>
    ) : (
      this.props.children
    );
  }
}
