// Lays out a form: each value with its label, and the lists, objects and unions that hold values.
import { createContext, type ReactNode, use, useId } from "react";
import { flushSync } from "react-dom";
import { toJson } from "../../src/common/exactJson";
import { asList, asObject, asText } from "../../src/common/json";
import { joined, oneLine } from "../../src/common/wording";
import { Icon, IconButton } from "../controls";
import { Asked, askingField, Chosen, memberOf, membersOf, showing, variantOf } from "./drafts";
import { ChoiceInput, type InputProps, JsonInput, NumberInput, Select, TextInput, Ticks, unsetText } from "./Inputs";
import type { Field, FieldOf } from "./plan";
import { focusFirstField } from "./useForm";
import type { Fault, Path } from "./values";

interface Surroundings {
  faults: Fault[];
  /** A question to a person has no use for null, or for the difference between empty and left out. */
  plain?: boolean;
  /** Drawn below the control at a path. */
  below?: (path: Path) => ReactNode;
  onFocus?: (path: Path) => void;
}

const Around = createContext<Surroundings>({ faults: [] });
const EMPTY: Partial<Record<Field["kind"], unknown>> = { text: "", list: [], object: {} };

type Props<F extends Field = Field> = InputProps<F> & { path: Path };

interface SlotProps extends Omit<Props, "naming"> {
  label: string;
  /** Labelled for screen readers only. */
  bare?: boolean;
  /** Its object would send it, once that is set. */
  wanted?: boolean;
}

export function Fields(props: Pick<SlotProps, "field" | "draft" | "onChange"> & Surroundings & { label: string }) {
  const { field, draft, onChange, label, ...surroundings } = props;
  return (
    <Around value={surroundings}>
      <Slot {...{ field, draft, onChange, label }} bare required path={[]} />
    </Around>
  );
}

function Slot({ label, bare, wanted, ...given }: SlotProps) {
  const id = useId();
  const { faults, plain, below, onFocus } = use(Around);
  const asked = given.draft instanceof Asked ? given.draft : undefined;
  const props = asked
    ? {
        ...given,
        field: askingField(given.field, asked),
        draft: asked.entered,
        required: false,
        onChange: (entered: unknown) => given.onChange(new Asked(asked.kept, entered)),
      }
    : given;
  const { title, explanation, typeName } = given.field;
  const fault = faults.find(({ path }) => toJson(path) === toJson(given.path));
  const naming = {
    id,
    "aria-labelledby": `${id}label`,
    "aria-describedby": `${id}help ${id}fault`,
    "aria-invalid": Boolean(fault),
  };
  const shown = showing(props.field, props.draft);
  const kind = shown.kind === "json" && given.field.kind !== "json" ? "JSON" : typeName;
  return (
    <div className={bare ? "slot" : "slot field"} data-name={label} onFocus={() => onFocus?.(given.path)}>
      <div hidden={bare}>
        <label id={`${id}label`} htmlFor={id}>
          {title || label}
        </label>
        <span className="kind">{joined([kind, wanted && "required", unseenDefault(given)], ", ")}</span>
      </div>
      <p className="help" id={`${id}help`} hidden={!explanation || !given.path.length}>
        {explanation}
      </p>
      {asked && <Kept value={asked.kept} />}
      <Control {...props} naming={naming} />
      <p className="fault" id={`${id}fault`} role={fault && "alert"} hidden={!fault}>
        {fault?.message}
      </p>
      {below?.(given.path)}
      {!plain && given.path.length > 0 && (
        <span className="setters" role="toolbar">
          <Setters {...props} naming={naming} />
          {!given.required && given.draft !== undefined && (
            <Setter {...given} naming={naming} to={undefined} name="Leave out" />
          )}
        </span>
      )}
    </div>
  );
}

/** A required field has no placeholder for its default, as it is never left out. */
function unseenDefault({ field, required }: Pick<Props, "field" | "required">): string {
  return required && field.byDefault !== undefined ? `default ${oneLine(toJson(field.byDefault), 60)}` : "";
}

function Kept({ value }: { value: unknown }) {
  return (
    <div className="kept">
      <p className="help">
        <Icon name="warning" /> Enter this again. The history masks secrets and shortens long values, and has only:
      </p>
      <pre tabIndex={0}>{asText(value) || toJson(value)}</pre>
    </div>
  );
}

/** Buttons for the values that cannot be typed. */
function Setters(props: Props) {
  const { field, draft, required } = props;
  return (
    <>
      {!required && draft === undefined && field.kind in EMPTY && (
        <Setter {...props} to={EMPTY[field.kind]} name="Set to empty" />
      )}
      {field.nullable && draft !== null && <Setter {...props} to={null} name="Set to null" />}
      {required && draft === null && <Setter {...props} to={undefined} name="Enter a value" />}
    </>
  );
}

function Setter({ to, name, onChange, naming }: Pick<Props, "onChange" | "naming"> & { to: unknown; name: string }) {
  function set(): void {
    flushSync(() => onChange(to));
    // This button goes, and would take the focus with it.
    document.getElementById(naming.id)?.focus();
  }
  return (
    <button type="button" className="link" aria-describedby={naming["aria-labelledby"]} onClick={set}>
      {name}
    </button>
  );
}

function Control(props: Props) {
  const field = showing(props.field, props.draft);
  const { draft, naming } = props;
  if (draft === null && field.kind !== "json") return <input {...naming} className="number" readOnly value="null" />;
  switch (field.kind) {
    case "text":
      return <TextInput {...props} field={field} />;
    case "number":
      return <NumberInput {...props} field={field} />;
    case "choice":
      return <ChoiceInput {...props} field={field} />;
    case "ticks":
      return <Ticks {...props} field={field} />;
    case "json":
      return <JsonInput {...props} field={field} />;
    case "list":
      return <List {...props} field={field} />;
    case "object":
      return <Members {...props} field={field} />;
    case "union":
      return <Variants {...props} field={field} />;
  }
}

function Members({ field, draft, required, path, onChange, naming }: Props<FieldOf<"object">>) {
  const isSent = required || draft !== undefined;
  const members = membersOf(field, draft);
  function change(name: string, value: unknown): void {
    const entries = Object.entries({ ...asObject(draft), [name]: value }).filter(([, each]) => each !== undefined);
    onChange(entries.length ? Object.fromEntries(entries) : undefined);
  }
  return (
    <div role="group" tabIndex={-1} className={path.length ? "members nested" : "members"} {...naming}>
      {!isSent && field.byDefault !== undefined && <p className="help">{unsetText(field)}</p>}
      {!members.length && <p className="help">It lists no fields.</p>}
      {members.map((each) => (
        <Slot
          key={each.name}
          label={each.name}
          field={each.field}
          draft={memberOf(draft, each.name)}
          required={each.required && isSent}
          wanted={each.required}
          path={[...path, each.name]}
          onChange={(value) => change(each.name, value)}
        />
      ))}
    </div>
  );
}

function List({ field, draft, required, path, onChange, naming }: Props<FieldOf<"list">>) {
  const items = asList(draft);
  const name = path.at(-1);
  const moveUp = (index: number) => onChange(items.toSpliced(index - 1, 2, items[index], items[index - 1]));
  const remove = (index: number) => onChange(items.length > 1 ? items.toSpliced(index, 1) : undefined);
  function add({ currentTarget }: { currentTarget: HTMLElement }): void {
    flushSync(() => onChange([...items, undefined]));
    focusFirstField(currentTarget.previousElementSibling);
  }
  return (
    <div role="group" tabIndex={-1} className="list" {...naming}>
      {items.map((item, index) => (
        <div className="item" key={index}>
          <Slot
            bare
            required
            label={`Item ${index + 1}`}
            field={{ ...field.item, explanation: "" }}
            draft={item}
            path={[...path, index]}
            onChange={(value) => onChange(items.with(index, value))}
          />
          <IconButton icon="arrow-up" label="Move up" disabled={!index} onClick={() => moveUp(index)} />
          <IconButton icon="close" label="Remove item" onClick={() => remove(index)} />
        </div>
      ))}
      <button type="button" className="link" aria-label={`Add an item to ${name}`} onClick={add}>
        <Icon name="add" /> Add item
      </button>
      {!items.length && (
        <span className="kind">{required || draft !== undefined ? "Empty list" : unsetText(field)}</span>
      )}
    </div>
  );
}

function Variants(props: Props<FieldOf<"union">>) {
  const { field, draft, required, onChange, naming } = props;
  const variant = required || draft !== undefined ? variantOf(field, draft) : undefined;
  return (
    <div className="variants">
      <Select
        naming={{ ...naming, "aria-invalid": false }}
        names={field.variants.map((each) => each.name)}
        index={variant?.index ?? -1}
        unset={required ? undefined : unsetText(field)}
        onChange={(index) => onChange(chosen(field, index, variant?.inner))}
      />
      {variant && (
        <Control
          {...props}
          required
          naming={{ ...naming, id: `${naming.id}variant` }}
          field={variant.field}
          draft={variant.inner}
          onChange={(inner) => onChange(new Chosen(variant.index, inner))}
        />
      )}
    </div>
  );
}

/** What was typed into members that the new variant has too stays, but its constants are its own. */
function chosen({ variants }: FieldOf<"union">, index: number, earlier: unknown): Chosen | undefined {
  const field = variants[index]?.field;
  if (field?.kind !== "object") return field && new Chosen(index, undefined);
  const kept = field.members.flatMap(({ name, field: own }) => {
    const value = memberOf(earlier, name);
    return value !== undefined && showing(own, value) === own ? [[name, value] as const] : [];
  });
  return new Chosen(index, Object.fromEntries(kept));
}
