// Reads a JSON Schema as far as a form needs it. The backend validates against the original.
import { asList, asObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";

export interface Flat {
  schema: Json;
  /** The references on the way here, to stop at a recursive one. */
  followed: string[];
}

/** Follows references and merges `allOf`. A union is left as `anyOf`, and a variant of null becomes `nullable`. */
export function flatten(root: Json, given: unknown, followed: string[]): Flat {
  const { $ref, allOf, anyOf, oneOf, ...own } = asObject(given);
  const written = asList(anyOf ?? oneOf);
  const variants = written.filter((each) => asObject(each).type !== "null");
  const parts = [...asList(allOf)];
  if (typeof $ref === "string" && !followed.includes($ref)) {
    followed = [...followed, $ref];
    parts.push(lookUp(root, $ref));
  }
  if (variants.length < written.length) own.nullable = true;
  if (variants.length > 1 || "const" in asObject(variants[0])) own.anyOf = variants;
  else parts.push(...variants);
  let schema = own;
  for (const part of parts) {
    const inner = flatten(root, part, followed);
    followed = inner.followed;
    schema = merged(inner.schema, schema);
  }
  return { schema, followed };
}

export function merged(base: Json, over: Json): Json {
  const properties = { ...asObject(base.properties), ...asObject(over.properties) };
  return {
    ...base,
    ...over,
    ...(Object.keys(properties).length && { properties }),
    required: [...asList(base.required), ...asList(over.required)],
  };
}

/** The values that a schema lists, in any of JSON Schema's three ways. */
export function listedValues(schema: Json): { value: unknown; title: unknown; description?: unknown }[] {
  const variants = asList(schema.anyOf).map(asObject);
  if (variants.length > 0 && variants.every((each) => "const" in each))
    return variants.map((each) => ({ value: each.const, title: each.title, description: each.description }));
  const values = "const" in schema ? [schema.const] : asList(schema.enum);
  return values.map((value, index) => ({ value, title: asList(schema.enumNames)[index] }));
}

export function allowsNull(schema: Json): boolean {
  const listed = listedValues(schema).some(({ value }) => value === null);
  return schema.nullable === true || [schema.type].flat().includes("null") || listed;
}

function lookUp(root: Json, reference: string): unknown {
  const [start, ...steps] = reference.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return start === "#" ? steps.reduce<unknown>((node, step) => (node as Json | undefined)?.[step], root) : undefined;
}
