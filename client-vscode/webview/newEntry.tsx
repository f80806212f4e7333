// What the pages that write an entry share.
import { useId } from "react";
import type { Destination } from "../src/common/addingPages";
import type { RegistryField } from "../src/common/protocol";
import type { Values } from "../src/common/registryPages";
import { joined } from "../src/common/wording";
import { Button, Group, Notice, Option, TextField } from "./controls";

export function Destinations(props: { all: Destination[]; chosen: number; onChange: (index: number) => void }) {
  return (
    <Group label="Add it to" inline>
      {props.all.map(({ label }, index) => (
        <Option key={index} group="destination" checked={index === props.chosen} onChange={() => props.onChange(index)}>
          {label}
        </Option>
      ))}
    </Group>
  );
}

export function AddButton({ pending }: { pending: string[] }) {
  return (
    <div className="buttons pinned footer">
      <Button primary type="submit" disabled={pending.includes("add")}>
        Add and Test
      </Button>
    </div>
  );
}

export function Code({ caption, text }: { caption: string; text: string }) {
  return (
    text && (
      <figure aria-label={caption}>
        <figcaption>{caption}</figcaption>
        <pre tabIndex={0}>{text}</pre>
      </figure>
    )
  );
}

interface Remarks {
  leftOut: string[];
  warnings: string[];
  fault?: string;
}

/** After a failed action, the page shows the fault as that failure. */
export function Remarks({ of: { leftOut, warnings, fault }, failed }: { of: Remarks; failed?: boolean }) {
  return (
    <>
      {leftOut.length > 0 && <Notice kind="info">{leftOut.join("\n")}</Notice>}
      {[...(fault && !failed ? [fault] : []), ...warnings].map((each) => (
        <Notice key={each} kind="warning">
          {each}
        </Notice>
      ))}
    </>
  );
}

interface FieldProps {
  field: RegistryField;
  value: string;
  onChange: (value: string) => void;
}

function helpFor({ description, secret, required, repeated }: RegistryField): string {
  const kept = secret && `It goes to the vault.${required ? " Leave it empty to set it later." : ""}`;
  return joined([description, kept, repeated && "One on each line."], "\n");
}

function ChoiceField({ field, value, onChange }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{field.key}</label>
      {field.description && <p className="help">{field.description}</p>}
      <select id={id} value={value} required={field.required} onChange={(event) => onChange(event.target.value)}>
        <option value="">{field.default}</option>
        {field.choices.map(
          (choice, index) =>
            choice !== field.default && (
              <option key={index} value={choice}>
                {choice}
              </option>
            ),
        )}
      </select>
    </div>
  );
}

function ValueField(props: FieldProps) {
  const { field, ...control } = props;
  if (field.choices.length && !field.repeated) return <ChoiceField {...props} />;
  const openKind = field.repeated ? "lines" : "text";
  return (
    <TextField
      label={field.key}
      help={helpFor(field)}
      kind={field.secret ? "password" : openKind}
      required={field.required && !field.secret}
      placeholder={field.default || (field.example && `such as ${field.example}`)}
      {...control}
    />
  );
}

const OPTIONS_IN_VIEW = 3;

/** What a registry's record asks for. A record may have dozens of options, which would bury the rest. */
export function ValueFields(props: { fields: RegistryField[]; values: Values; onChange: (values: Values) => void }) {
  const { fields, values, onChange } = props;
  const draw = (field: RegistryField) => (
    <ValueField
      key={field.key}
      field={field}
      value={Object.hasOwn(values, field.key) ? values[field.key]! : ""}
      onChange={(value) => onChange({ ...values, [field.key]: value })}
    />
  );
  const optional = fields.filter((field) => !field.required);
  return (
    <>
      {fields.filter((field) => field.required).map(draw)}
      {optional.length > 0 && (
        <details className="optional" open={optional.length <= OPTIONS_IN_VIEW}>
          <summary>Optional ({optional.length})</summary>
          {optional.map(draw)}
        </details>
      )}
    </>
  );
}
