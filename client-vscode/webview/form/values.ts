import type { UiSchema } from "@rjsf/utils";
import { asList, asObject, isObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { isJsonField, type Plan } from "./plan";

/** What is sent for a form's state: fields left empty are left out, but a required list or object is sent even if empty. */
export function filledValues(plan: Plan, values: Json): Json {
  return asObject(filled(values, plan.schema, plan.ui, true));
}

function filled(value: unknown, schema: Json, ui: UiSchema, required: boolean): unknown {
  if (isJsonField(ui)) return value;
  if (schema.anyOf) {
    const variants = asList(schema.anyOf).map(asObject);
    const index = variants.findIndex((variant) => hasShape(value, variant));
    const variant = variants[index];
    return variant ? filled(value, variant, asObject(asList(ui.anyOf)[index]), required) : value;
  }
  if (schema.type === "array" && (value === undefined || Array.isArray(value))) {
    const items = asList(value)
      .map((item) => filled(item, asObject(schema.items), asObject(ui.items), true))
      .filter((item) => item !== undefined);
    return items.length || required ? items : undefined;
  }
  if (schema.type === "object" && (value === undefined || isObject(value))) {
    const given = new Map(Object.entries(asObject(value)));
    for (const [name, each] of Object.entries(asObject(schema.properties))) {
      given.set(
        name,
        filled(given.get(name), asObject(each), asObject(ui[name]), asList(schema.required).includes(name)),
      );
    }
    const entries = [...given].filter(([, each]) => each !== undefined);
    return entries.length || required ? Object.fromEntries(entries) : undefined;
  }
  return value;
}

function hasShape(value: unknown, variant: Json): boolean {
  if (Array.isArray(value)) return variant.type === "array";
  const given = Object.entries(asObject(value)).filter(([, each]) => each !== undefined);
  return isObject(value) && variant.type === "object" && given.every(([name]) => name in asObject(variant.properties));
}

/** The schema's own defaults, for fields that should start filled in. */
export function startingValues(schema: Json, wanted: (name: string) => boolean): Json {
  const defaults = Object.entries(asObject(schema.properties)).map(
    ([name, each]) => [name, asObject(each).default] as const,
  );
  return Object.fromEntries(defaults.filter(([name, value]) => value != null && wanted(name)));
}
