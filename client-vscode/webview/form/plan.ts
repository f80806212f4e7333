// Reduces a tool's JSON Schema to what a form can draw. The backend validates against the original.
import type { RJSFSchema, UiSchema } from "@rjsf/utils";
import { asList, asObject, asText, isObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { oneLine } from "../../src/common/wording";

export interface Plan {
  schema: RJSFSchema;
  ui: UiSchema;
}

export interface PlanOptions {
  /** Values that the backend fills in. Their fields are optional, and show them as placeholders. */
  defaults?: Json;
  allOptional?: boolean;
  /** For questions to a person: short answers, labelled by their titles. */
  asQuestion?: boolean;
}

interface Place {
  /** The references on the way here, to stop at a recursive one. */
  followed: string[];
  /** Inside an optional object nothing is required, or it could not be left empty. */
  enforced: boolean;
  depth: number;
}

// References can describe far more fields than a schema's size suggests.
const MAX_DEPTH = 8;
const MAX_FIELDS = 1000;
const INPUT_FORMATS = ["email", "uri", "date", "date-time"];

export function planForm(root: Json, options: PlanOptions = {}): Plan {
  const place = { followed: ["#"], enforced: !options.allOptional, depth: 0 };
  const planner = new Planner(root, options);
  const { schema, followed } = planner.flatten(root, place.followed);
  const variants = asList(schema.anyOf ?? schema.oneOf);
  return variants.length && !schema.properties
    ? planner.field(schema, place)
    : planner.object(schema, { ...place, followed }, options.defaults);
}

export function isJsonField(ui: UiSchema): boolean {
  return ui["ui:field"] === "json";
}

class Planner {
  private fields = 0;

  constructor(
    private readonly root: Json,
    private readonly options: PlanOptions,
  ) {}

  /** Follows references, merges `allOf`, and drops the null that marks a value as optional. */
  flatten(given: unknown, followed: string[]): { schema: Json; followed: string[] } {
    const { $ref, allOf, ...own } = asObject(given);
    const variants = asList(own.anyOf ?? own.oneOf).filter((each) => asObject(each).type !== "null");
    const parts = [...asList(allOf)];
    if (typeof $ref === "string" && !followed.includes($ref)) {
      followed = [...followed, $ref];
      parts.push(this.lookUp($ref));
    }
    delete own.anyOf;
    delete own.oneOf;
    if (variants.length > 1 || "const" in asObject(variants[0])) own.anyOf = variants;
    else parts.push(...variants);
    let schema = own;
    for (const part of parts) {
      const inner = this.flatten(part, followed);
      followed = inner.followed;
      schema = merged(inner.schema, schema);
    }
    return { schema, followed };
  }

  field(given: unknown, outer: Place, fallback?: unknown): Plan {
    const { schema, followed } = this.flatten(given, outer.followed);
    const place = { ...outer, followed, depth: outer.depth + 1 };
    this.fields += 1;
    const withinLimits = this.fields <= MAX_FIELDS && place.depth <= MAX_DEPTH;
    const control = withinLimits ? this.control(schema, place) : undefined;
    const plan = control ?? jsonField(schema);
    if (plan.ui["ui:widget"] === "select") plan.ui["ui:placeholder"] = "Not set";
    const defaultValue = fallback ?? schema.default;
    if (defaultValue != null && defaultValue !== "") {
      const text = typeof defaultValue === "string" ? defaultValue : JSON.stringify(defaultValue);
      plan.ui["ui:placeholder"] = `Default: ${oneLine(text)}`;
    }
    plan.ui["ui:options"] = {
      ...plan.ui["ui:options"],
      caption: this.options.asQuestion ? asText(schema.title) : "",
      explanation: asText(schema.description),
      kind: this.options.asQuestion ? "" : typeName(schema, plan),
    };
    return plan;
  }

  object(schema: Json, place: Place, defaults: Json = {}): Plan {
    const required = asList(schema.required).filter((name) => place.enforced && !Object.hasOwn(defaults, asText(name)));
    const plans = Object.entries(asObject(schema.properties)).map(([name, each]) => {
      const fallback = Object.hasOwn(defaults, name) ? defaults[name] : undefined;
      return [name, this.field(each, { ...place, enforced: required.includes(name) }, fallback)] as const;
    });
    const properties = Object.fromEntries(plans.map(([name, plan]) => [name, plan.schema]));
    return {
      schema: {
        type: "object",
        properties,
        required: required.map(asText).filter((name) => Object.hasOwn(properties, name)),
      },
      ui: Object.fromEntries(plans.map(([name, plan]) => [name, plan.ui])),
    };
  }

  private control(schema: Json, place: Place): Plan | undefined {
    const types = [schema.type ?? []].flat().filter((type) => type !== "null");
    const choice = choiceField(schema);
    if (choice) return choice;
    if (Object.keys(asObject(schema.properties)).length) return this.object(schema, place);
    if (schema.anyOf)
      return this.union(
        asList(schema.anyOf).map((each) => ({ type: schema.type, ...asObject(each) })),
        place,
      );
    if (types.length > 1)
      return this.union(
        types.map((type) => ({ ...schema, type, description: "" })),
        place,
      );
    switch (types[0]) {
      case "string":
        return this.text(asText(schema.format));
      case "number":
      case "integer":
        return {
          schema: {
            type: types[0] as "number" | "integer",
            minimum: asNumber(schema.minimum),
            maximum: asNumber(schema.maximum),
          },
          ui: {},
        };
      case "boolean":
        // A checkbox cannot tell false from not given.
        return {
          schema: { type: "boolean" },
          ui: { "ui:widget": "select", "ui:enumNames": this.options.asQuestion ? ["Yes", "No"] : ["true", "false"] },
        };
      case "array":
        return isObject(schema.items) ? this.list(schema.items, place) : undefined;
      default:
        return undefined;
    }
  }

  private text(format: string): Plan {
    if (this.options.asQuestion)
      return { schema: { type: "string", format: INPUT_FORMATS.includes(format) ? format : undefined }, ui: {} };
    return {
      schema: { type: "string" },
      ui: format === "password" ? { "ui:widget": "password" } : { "ui:widget": "textarea", "ui:rows": 1 },
    };
  }

  private list(items: Json, place: Place): Plan {
    const item = this.field(items, { ...place, enforced: !this.options.allOptional });
    if (this.options.asQuestion && item.schema.enum) {
      const ui = { "ui:widget": "checkboxes", "ui:enumNames": item.ui["ui:enumNames"], items: item.ui };
      return { schema: { type: "array", items: item.schema, uniqueItems: true }, ui };
    }
    return { schema: { type: "array", items: item.schema }, ui: { items: withoutLabel(item.ui) } };
  }

  private union(variants: Json[], place: Place): Plan {
    const plans = variants.map((variant) => this.field(variant, place));
    const anyOf = plans.map(({ schema }, index) => ({
      ...schema,
      title: variantName(this.flatten(variants[index], place.followed).schema, schema),
    }));
    return { schema: { anyOf }, ui: { anyOf: plans.map(({ ui }) => withoutLabel(ui)) } };
  }

  private lookUp(reference: string): unknown {
    const [start, ...steps] = reference.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    return start === "#"
      ? steps.reduce<unknown>((node, step) => (node as Json | undefined)?.[step], this.root)
      : undefined;
  }
}

function merged(base: Json, over: Json): Json {
  const properties = { ...asObject(base.properties), ...asObject(over.properties) };
  return {
    ...base,
    ...over,
    ...(Object.keys(properties).length && { properties }),
    required: [...asList(base.required), ...asList(over.required)],
  };
}

function typeName(schema: Json, plan: Plan): string {
  return isJsonField(plan.ui) ? "JSON" : asText(schema.format) || asText(plan.schema.type);
}

/** The values that a schema lists, in any of JSON Schema's three ways, and their titles in the same order. */
function listedValues(schema: Json): { all: unknown[]; titles: unknown[] } {
  const variants = asList(schema.anyOf).map(asObject);
  if (variants.length > 0 && variants.every((each) => "const" in each)) {
    return { all: variants.map((each) => each.const), titles: variants.map((each) => each.title) };
  }
  return { all: "const" in schema ? [schema.const] : asList(schema.enum), titles: asList(schema.enumNames) };
}

function choiceField(schema: Json): Plan | undefined {
  const { all, titles } = listedValues(schema);
  const values = all.filter((value) => value !== null);
  if (!values.length || values.some((value) => typeof value === "object")) return undefined;
  const names = values.map((value) => asText(titles[all.indexOf(value)]) || asText(value) || JSON.stringify(value));
  const type = values.every((value) => typeof value === "number") ? "number" : "string";
  return { schema: { type, enum: values as RJSFSchema["enum"] }, ui: { "ui:widget": "select", "ui:enumNames": names } };
}

/** For a value whose shape the schema leaves open. */
function jsonField(schema: Json): Plan {
  let placeholder = 'Any JSON value, such as "text" or 12';
  if (schema.type === "object") placeholder = '{ "name": "value" }';
  if (schema.type === "array") placeholder = "[ ]";
  // The form library draws nothing for a schema without keys.
  return { schema: { $comment: "any" }, ui: { "ui:field": "json", "ui:placeholder": placeholder } };
}

function variantName(variant: Json, planned: RJSFSchema): string {
  const keys = Object.entries(planned.properties ?? {}).map(([name, each]) => {
    const values = asList(asObject(each).enum);
    return values.length === 1 ? `${name}: ${JSON.stringify(values[0])}` : name;
  });
  return (
    asText(variant.title) ||
    oneLine(keys.join(", "), 60) ||
    (planned.enum ? "a listed value" : asText(planned.type) || "JSON")
  );
}

function withoutLabel(ui: UiSchema): UiSchema {
  return { ...ui, "ui:options": { ...ui["ui:options"], unlabelled: true } };
}

function asNumber(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}
