import { type ReactNode, useState } from "react";
import { toJson } from "../../src/common/exactJson";
import type { Json } from "../../src/common/protocol";
import { Form } from "../controls";
import { Typed } from "./drafts";
import { Fields } from "./Fields";
import type { Field } from "./plan";
import { focusFirstField, useForm } from "./useForm";

interface Props {
  plan: Field;
  /** Those of the config, which the backend adds. */
  defaults?: Json;
  initial: () => Json;
  onSubmit: (values: Json) => void;
  /** The buttons. */
  children: ReactNode;
}

const AS_JSON: Field = { kind: "json", example: "{ }", cleared: new Typed("json", "") };

/** A tool's arguments, as fields or as JSON. */
export function ArgumentsForm({ plan, defaults = {}, initial, onSubmit, children }: Props) {
  const [raw, setRaw] = useState(false);
  const { values, attempt, fields } = useForm(raw ? AS_JSON : plan, initial);
  const added = Object.entries(defaults).filter(([name]) => !Object.hasOwn(values, name));

  function switchView(): void {
    fields.onChange(values);
    setRaw(!raw);
  }

  const viewButton = (label: string, isRaw: boolean) => (
    <button
      type="button"
      aria-pressed={raw === isRaw}
      onClick={() => raw !== isRaw && attempt(switchView, (fault) => fault.holdsView)}
    >
      {label}
    </button>
  );

  return (
    <Form onSubmit={() => attempt(onSubmit)}>
      <div className="bar">
        <h2>Arguments</h2>
        <span className="views">
          {viewButton("Form", false)}
          {viewButton("JSON", true)}
        </span>
      </div>
      <div key={String(raw)} ref={focusFirstField}>
        <Fields {...fields} label={raw ? "Arguments as JSON" : "Arguments"} />
      </div>
      {raw && added.length > 0 && (
        <p className="help">Also sent, from your default arguments: {toJson(Object.fromEntries(added))}</p>
      )}
      <div className="buttons">{children}</div>
    </Form>
  );
}
