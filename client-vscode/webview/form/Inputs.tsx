// The controls that hold one value.
import { toJson } from "../../src/common/exactJson";
import { asList, asText } from "../../src/common/json";
import { oneLine } from "../../src/common/wording";
import { Option } from "../controls";
import { indexOfOption, Typed } from "./drafts";
import { constantOf, type Field, type FieldOf } from "./plan";

export interface InputProps<F extends Field = Field> {
  field: F;
  draft: unknown;
  /** Whether it is sent even if the user leaves it alone. */
  required: boolean;
  onChange: (draft: unknown) => void;
  /** What ties it to its label, its help and its fault. */
  naming: { id: string; "aria-labelledby": string; "aria-describedby": string; "aria-invalid": boolean };
}

// Without a limit, a browser takes six digits for the year.
const LAST_DAY = "9999-12-31";

/** What to say in place of a value that is not set. */
export function unsetText({ byDefault }: Field): string {
  return byDefault === undefined ? "Not set" : `Default: ${oneLine(asText(byDefault) || toJson(byDefault))}`;
}

export function TextInput({ field, draft, required, onChange, naming }: InputProps<FieldOf<"text">>) {
  const isEmpty = draft === "" || (required && !field.mustBeFilled);
  const unset = required ? "" : unsetText(field);
  const props = {
    ...naming,
    spellCheck: false,
    value: asText(draft),
    placeholder: isEmpty ? "Empty text" : unset,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || field.cleared),
  };
  if (field.format === "date-time") {
    const pick = (local: string) => onChange(local ? new Date(local).toISOString() : undefined);
    return (
      <input
        {...props}
        type="datetime-local"
        max={`${LAST_DAY}T23:59`}
        value={localTime(props.value)}
        onChange={({ target }) => pick(target.value)}
      />
    );
  }
  if (field.format === "date") return <input {...props} type="date" max={LAST_DAY} />;
  if (field.format) return <input {...props} type={field.format === "password" ? "password" : "text"} />;
  return <textarea rows={1} {...props} />;
}

function localTime(isoTime: string): string {
  const time = new Date(isoTime);
  if (Number.isNaN(time.getTime())) return "";
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);
}

function typedText(draft: unknown): string {
  if (draft instanceof Typed) return draft.text;
  return draft === undefined ? "" : toJson(draft, 2);
}

/** A text box, as a browser's number box rounds at an arrow key and hides what it cannot read. */
export function NumberInput({ field, draft, required, onChange, naming }: InputProps) {
  return (
    <input
      {...naming}
      className="number"
      value={typedText(draft)}
      placeholder={required ? "" : unsetText(field)}
      onChange={({ target }) => onChange(target.value ? new Typed("number", target.value) : undefined)}
    />
  );
}

export function JsonInput({ field, draft, required, onChange, naming }: InputProps<FieldOf<"json">>) {
  return (
    <textarea
      {...naming}
      className="code"
      spellCheck={false}
      value={typedText(draft)}
      placeholder={required || field.byDefault === undefined ? field.example : unsetText(field)}
      onChange={({ target }) => onChange(target.value ? new Typed("json", target.value) : field.cleared)}
    />
  );
}

interface SelectProps extends Pick<InputProps, "naming"> {
  names: string[];
  index: number;
  /** The name of the choice of nothing, if there is one. */
  unset?: string;
  onChange: (index: number) => void;
}

export function Select({ names, index, unset, onChange, naming }: SelectProps) {
  return (
    <select {...naming} value={index < 0 ? "" : index} onChange={({ target }) => onChange(Number(target.value || -1))}>
      {unset !== undefined && <option value="">{unset}</option>}
      {names.map((name, value) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function ChoiceInput({ field, draft, required, onChange, naming }: InputProps<FieldOf<"choice">>) {
  const isFixed = required && constantOf(field) !== undefined;
  const unset = required ? "Choose…" : unsetText(field);
  return (
    <Select
      naming={naming}
      names={field.options.map((each) => each.name)}
      index={isFixed ? 0 : indexOfOption(field, draft)}
      unset={isFixed ? undefined : unset}
      onChange={(index) => onChange(field.options[index]?.value)}
    />
  );
}

export function Ticks({ field, draft, onChange, naming }: InputProps<FieldOf<"ticks">>) {
  const ticked = asList(draft).map((value) => indexOfOption(field, value));
  function tick(changed: number, on: boolean): void {
    const kept = field.options.filter((_, index) => (index === changed ? on : ticked.includes(index)));
    onChange(kept.length ? kept.map((each) => each.value) : field.cleared);
  }
  return (
    <div role="group" tabIndex={-1} {...naming}>
      {field.options.map(({ name }, index) => (
        <Option key={index} checked={ticked.includes(index)} onChange={(on) => tick(index, on)}>
          {name}
        </Option>
      ))}
    </div>
  );
}
