// The form library, with templates in VS Code's style.
// Form is imported by its file, as the package's index imports a validator that is not installed.
import SchemaForm from "@rjsf/core/lib/components/Form.js";
import {
  type ArrayFieldItemTemplateProps,
  type ArrayFieldTemplateProps,
  type FieldProps,
  type FieldTemplateProps,
  getUiOptions,
  type MultiSchemaFieldTemplateProps,
  type ObjectFieldTemplateProps,
} from "@rjsf/utils";
import { Fragment } from "react";
import { asObject, asText } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { joined } from "../../src/common/wording";
import { Icon, IconButton } from "../controls";
import { JsonInput } from "./JsonInput";
import type { Plan } from "./plan";
import { variantMatcher } from "./validator";

function FieldTemplate({ id, label, required, children, uiSchema, fieldPathId }: FieldTemplateProps) {
  const { unlabelled, caption, explanation, kind } = getUiOptions(uiSchema);
  if (!fieldPathId.path.length) return children;
  if (unlabelled)
    return (
      <div role="group" aria-label={fieldPathId.path.join(" ")}>
        {children}
      </div>
    );
  return (
    <div className="field">
      <label htmlFor={id}>{asText(caption) || label}</label>
      <span className="kind">{joined([asText(kind), required && "required"], ", ")}</span>
      {asText(explanation) && (
        <p className="help" id={`${id}__description`}>
          {asText(explanation)}
        </p>
      )}
      {children}
    </div>
  );
}

function ObjectFieldTemplate({ properties, fieldPathId }: ObjectFieldTemplateProps) {
  const fields = properties.map(({ name, content }) => <Fragment key={name}>{content}</Fragment>);
  return <div className={fieldPathId.path.length ? "nested" : undefined}>{fields}</div>;
}

function ArrayFieldTemplate({ items, onAddClick, title }: ArrayFieldTemplateProps) {
  return (
    <div>
      {items}
      <button type="button" className="link" aria-label={`Add an item to ${title}`} onClick={onAddClick}>
        <Icon name="add" /> Add item
      </button>
    </div>
  );
}

function ArrayFieldItemTemplate({ children, buttonsProps }: ArrayFieldItemTemplateProps) {
  return (
    <div className="item">
      <div>{children}</div>
      <IconButton
        icon="arrow-up"
        label="Move up"
        disabled={!buttonsProps.hasMoveUp}
        onClick={buttonsProps.onMoveUpItem}
      />
      <IconButton icon="close" label="Remove item" onClick={buttonsProps.onRemoveItem} />
    </div>
  );
}

function MultiSchemaFieldTemplate({ selector, optionSchemaField }: MultiSchemaFieldTemplateProps) {
  return (
    <div className="variants">
      {selector}
      {optionSchemaField}
    </div>
  );
}

function JsonField({ formData, onChange, fieldPathId, uiSchema, required }: FieldProps<unknown>) {
  const placeholder = asText(getUiOptions(uiSchema).placeholder);
  return (
    <JsonInput
      id={fieldPathId.$id}
      initial={formData}
      required={required}
      placeholder={placeholder}
      onChange={(value) => onChange(value, fieldPathId.path)}
    />
  );
}

const TEMPLATES = {
  FieldTemplate,
  ObjectFieldTemplate,
  ArrayFieldTemplate,
  ArrayFieldItemTemplate,
  MultiSchemaFieldTemplate,
};
const FIELDS = { json: JsonField };
const FILL_IN_NOTHING = {
  emptyObjectFields: "skipDefaults",
  arrayMinItems: { populate: "never" },
  constAsDefaults: "never",
} as const;

export function Fields({ plan, values, onChange }: { plan: Plan; values: Json; onChange: (values: Json) => void }) {
  return (
    <SchemaForm
      tagName="div"
      idSeparator="/"
      schema={plan.schema}
      uiSchema={plan.ui}
      formData={values}
      onChange={({ formData }) => onChange(asObject(formData))}
      validator={variantMatcher}
      templates={TEMPLATES}
      fields={FIELDS}
      experimental_defaultFormStateBehavior={FILL_IN_NOTHING}
    >
      {/* Any child replaces the library's own Submit button. */}
      <></>
    </SchemaForm>
  );
}
