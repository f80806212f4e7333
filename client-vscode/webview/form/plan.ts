// Chooses a control for each part of a schema.
import { isNumber, toJson } from "../../src/common/exactJson";
import { asList, asObject, asText, isObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { joined, oneLine } from "../../src/common/wording";
import { allowsNull, flatten, listedValues, merged } from "./schema";

export interface Option {
  value: unknown;
  name: string;
}

export interface Member {
  name: string;
  required: boolean;
  field: Field;
}

type Control =
  | { kind: "text"; format?: string; mustBeFilled?: boolean }
  | { kind: "number"; whole: boolean }
  | { kind: "choice"; options: Option[] }
  | { kind: "ticks"; options: Option[] }
  | { kind: "list"; item: Field }
  | { kind: "object"; members: Member[] }
  | { kind: "union"; variants: { name: string; field: Field }[] }
  | { kind: "json"; example: string };

export type Field = Control & {
  title?: string;
  explanation?: string;
  typeName?: string;
  nullable?: boolean;
  /** What applies if it is left out. */
  byDefault?: unknown;
  /** What it holds once the user has emptied it. Without this it is left out. */
  cleared?: unknown;
};
export type FieldOf<K extends Field["kind"]> = Field & { kind: K };

export interface PlanOptions {
  /** Values that the backend fills in. Their fields are optional, and show them as placeholders. */
  defaults?: Json;
  allOptional?: boolean;
  /** For questions to a person: labelled by titles, and with no default behind an empty field. */
  asQuestion?: boolean;
}

interface Place {
  followed: string[];
  depth: number;
}

// References can describe far more fields than a schema's size suggests.
const MAX_DEPTH = 8;
const MAX_FIELDS = 1000;
const QUESTION_FORMATS = ["email", "uri", "date", "date-time"];
const JSON_EXAMPLES: Json = { object: '{ "name": "value" }', array: "[ ]" };

export const ANY_JSON: Field = { kind: "json", example: 'Any JSON value, such as "text" or 12', typeName: "JSON" };

export function planForm(root: Json, options: PlanOptions = {}): Field {
  const planned = new Planner(root, options.asQuestion ?? false).field(
    { type: "object", ...root },
    { followed: ["#"], depth: 0 },
  );
  return withDefaults(
    planned.kind === "object" || planned.kind === "union" ? planned : { kind: "object", members: [] },
    options,
  );
}

function withDefaults(field: Field, options: PlanOptions): Field {
  const { defaults = {}, allOptional } = options;
  if (field.kind === "union")
    return {
      ...field,
      variants: field.variants.map((each) => ({ ...each, field: withDefaults(each.field, options) })),
    };
  if (field.kind !== "object") return field;
  const known = (name: string) => field.members.some((each) => each.name === name);
  const unlisted = Object.keys(defaults)
    .filter((name) => !known(name))
    .map((name) => ({ name, required: false, field: ANY_JSON }));
  const members = [...field.members, ...unlisted].map(({ name, required, field: own }) =>
    Object.hasOwn(defaults, name)
      ? { name, required: false, field: { ...own, byDefault: defaults[name] } }
      : { name, required: required && !allOptional, field: own },
  );
  return { ...field, members };
}

class Planner {
  private fields = 0;

  constructor(
    private readonly root: Json,
    private readonly asQuestion: boolean,
  ) {}

  field(given: unknown, outer: Place): Field {
    const { schema, followed } = flatten(this.root, given, outer.followed);
    const place = { followed, depth: outer.depth + 1 };
    this.fields += 1;
    const withinLimits = this.fields <= MAX_FIELDS && outer.depth <= MAX_DEPTH;
    const control = (withinLimits && this.control(schema, place)) || jsonBox(schema);
    const explanation = asText(schema.description);
    if (this.asQuestion)
      return { ...control, explanation, title: asText(schema.title), cleared: emptyAnswer(control, schema) };
    const byDefault = schema.default ?? undefined;
    return { ...control, explanation, typeName: typeName(control, schema), nullable: allowsNull(schema), byDefault };
  }

  private control(schema: Json, place: Place): Control | undefined {
    const options = this.options(schema);
    if (options.length) return { kind: "choice", options };
    const { anyOf, ...shared } = schema;
    const variants = asList(anyOf).map((each) => flatten(this.root, each, place.followed));
    // Beside properties, variants often only say which of those are required.
    if (variants.some((each) => each.schema.properties || !shared.properties))
      return this.union(
        variants.map((each) => ({ ...each, schema: merged({ ...shared, title: "" }, each.schema) })),
        place,
      );
    if (Object.keys(asObject(schema.properties)).length) return this.object(schema, place);
    const types = [schema.type ?? []].flat().filter((type) => type !== "null");
    if (types.length > 1)
      return this.union(
        types.map((type) => ({ ...place, schema: { ...schema, type, title: "" } })),
        place,
      );
    switch (types[0]) {
      case "string":
        return this.text(schema);
      case "number":
      case "integer":
        return { kind: "number", whole: types[0] === "integer" };
      case "boolean":
        // A checkbox cannot tell false from not given.
        return { kind: "choice", options: [true, false].map((value) => ({ value, name: this.nameOf(value) })) };
      case "array":
        return isObject(schema.items) && !schema.prefixItems ? this.list(schema.items, place) : undefined;
      default:
        return undefined;
    }
  }

  private options(schema: Json): Option[] {
    const listed = listedValues(schema).filter(({ value }) => value !== null);
    return listed.map(({ value, title, description }) => ({
      value,
      name: asText(title) || joined([this.nameOf(value), oneLine(asText(description), 60)], ": "),
    }));
  }

  private nameOf(value: unknown): string {
    if (this.asQuestion && typeof value === "boolean") return value ? "Yes" : "No";
    return asText(value).trim() ? asText(value) : toJson(value);
  }

  private text(schema: Json): Control {
    const formats = this.asQuestion ? QUESTION_FORMATS : ["password"];
    const format = formats.find((each) => each === schema.format);
    return { kind: "text", format, mustBeFilled: this.asQuestion };
  }

  private list(items: Json, place: Place): Control {
    const item = this.field(items, place);
    return this.asQuestion && item.kind === "choice"
      ? { kind: "ticks", options: item.options }
      : { kind: "list", item };
  }

  private object(schema: Json, place: Place): Control {
    const required = asList(schema.required).filter((name) => typeof name === "string");
    const properties = new Map(Object.entries(asObject(schema.properties)));
    const members = [...new Set([...properties.keys(), ...required])].map((name) => ({
      name,
      required: required.includes(name),
      field: this.field(properties.get(name), place),
    }));
    return { kind: "object", members };
  }

  private union(flats: { schema: Json; followed: string[] }[], { depth }: Place): Control {
    const variants = flats.map(({ schema, followed }) => {
      const field = withTagsRequired(this.field(schema, { followed, depth }));
      return { name: asText(schema.title) || variantName(field), field: { ...field, byDefault: undefined } };
    });
    return { kind: "union", variants };
  }
}

/** The one value that a field can have, if it is a constant. */
export function constantOf(field: Field): unknown {
  return field.kind === "choice" && field.options.length === 1 ? field.options[0]?.value : undefined;
}

/** Servers tell variants apart by their constants, even where a default makes those optional. */
function withTagsRequired(variant: Field): Field {
  if (variant.kind !== "object") return variant;
  const members = variant.members.map((each) => ({
    ...each,
    required: each.required || constantOf(each.field) !== undefined,
  }));
  return { ...variant, members };
}

function variantName(variant: Field): string {
  if (variant.kind === "choice" && variant.typeName !== "boolean")
    return oneLine(variant.options.map((each) => each.name).join(", "), 60);
  if (variant.kind !== "object") return variant.typeName || variant.kind;
  const keys = variant.members.map(({ name, field }) =>
    joined([name, constantOf(field) !== undefined && toJson(constantOf(field))], ": "),
  );
  return oneLine(keys.join(", "), 60);
}

/** Left out, a cleared answer would get its default back from many servers. */
function emptyAnswer(control: Control, schema: Json): unknown {
  if (control.kind === "ticks") return schema.minItems ? undefined : [];
  const mayBeEmpty = !schema.minLength && !schema.format && !schema.pattern;
  return control.kind === "text" && "default" in schema && mayBeEmpty ? "" : undefined;
}

function typeName(control: Control, { format, type, minimum, maximum }: Json): string {
  if (control.kind === "json") return "JSON";
  if (control.kind === "union") return "";
  const name = asText(format) || asText([type].flat().find((each) => each !== "null"));
  // Generated schemas bound every integer by what JavaScript can hold.
  const bound = (words: string, value: unknown) =>
    control.kind === "number" &&
    isNumber(value) &&
    Math.abs(Number(toJson(value))) < 2 ** 31 - 1 &&
    `${words} ${toJson(value)}`;
  return joined([name, bound("at least", minimum), bound("at most", maximum)], ", ");
}

/** For a value whose shape the schema leaves open. */
function jsonBox({ type }: Json): Control {
  const example = asText(JSON_EXAMPLES[asText(type)]);
  return example ? { kind: "json", example } : ANY_JSON;
}
