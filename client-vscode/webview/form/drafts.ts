// What a form holds. A draft is the value itself, with one of the classes below wherever a value does not say it all.
// `undefined` is a field that is not set. Drafts outlive a change of the schema.
import { isNumber, toJson } from "../../src/common/exactJson";
import { asObject, isObject } from "../../src/common/json";
import type { Json, PastCall } from "../../src/common/protocol";
import { ANY_JSON, type Field, type FieldOf, type Member } from "./plan";

/** The text of a number or of JSON, which may not parse yet. */
export class Typed {
  constructor(
    readonly as: "number" | "json",
    readonly text: string,
  ) {}
}

/** The variant of a union that the user chose. */
export class Chosen {
  constructor(
    readonly index: number,
    readonly inner: unknown,
  ) {}
}

/** A value that the history has only in part. The user has to enter it. */
export class Asked {
  constructor(
    readonly kept: unknown,
    readonly entered?: unknown,
  ) {}
}

const UNLISTED: Field = { ...ANY_JSON, typeName: "JSON, not in the tool's schema", cleared: new Typed("json", "") };
const ANY_OBJECT: Field = { kind: "object", members: [] };
const ANY_LIST: Field = { kind: "list", item: ANY_JSON };

function isMarker(draft: unknown): boolean {
  return draft instanceof Typed || draft instanceof Chosen || draft instanceof Asked;
}

function isPlain(draft: unknown): boolean {
  if (draft === undefined || isMarker(draft)) return false;
  return (Array.isArray(draft) ? draft : Object.values(asObject(draft))).every(isPlain);
}

export function memberOf(draft: unknown, name: string): unknown {
  return isObject(draft) && !isMarker(draft) && Object.hasOwn(draft, name) ? draft[name] : undefined;
}

/** A field's members, and the keys that the draft has besides. */
export function membersOf({ members }: FieldOf<"object">, draft: unknown): Member[] {
  const listed = new Set(members.map((each) => each.name));
  const others = Object.keys(asObject(draft)).filter((name) => !listed.has(name));
  return [...members, ...others.map((name) => ({ name, required: false, field: UNLISTED }))];
}

export function indexOfOption({ options }: FieldOf<"choice" | "ticks">, value: unknown): number {
  const text = toJson(value);
  return options.findIndex((each) => toJson(each.value) === text);
}

/** Whether the field's own control can show the draft, as far as its top level goes. */
function canShow(field: Field, draft: unknown): boolean {
  if (draft === undefined || (draft === null && field.nullable)) return true;
  if (draft instanceof Typed) return draft.as === field.kind || (draft.as === "number" && field.kind === "union");
  if (draft instanceof Chosen) return field.kind === "union" && draft.index < field.variants.length;
  switch (field.kind) {
    case "text":
      // A browser's text boxes change carriage returns, and those of one line drop line feeds too.
      return typeof draft === "string" && !(field.format ? /[\r\n]/ : /\r/).test(draft);
    case "number":
      return isNumber(draft);
    case "choice":
      return indexOfOption(field, draft) >= 0;
    case "ticks":
      return Array.isArray(draft) && draft.every((each) => indexOfOption(field, each) >= 0);
    case "list":
      return Array.isArray(draft);
    case "object":
      return isObject(draft);
    case "union":
      return field.variants.some((each) => canShow(each.field, draft));
    case "json":
      return isPlain(draft);
  }
}

/** The field that shows a draft: its own if that can, or else one that hides nothing. */
export function showing(field: Field, draft: unknown): Field {
  if (canShow(field, draft)) return field;
  if (draft instanceof Typed) return draft.as === "number" ? { kind: "number", whole: false } : ANY_JSON;
  if (draft instanceof Chosen) {
    const variants = Array.from({ length: draft.index + 1 }, () => ({ name: "JSON", field: ANY_JSON }));
    return { kind: "union", variants };
  }
  if (isPlain(draft)) return ANY_JSON;
  return Array.isArray(draft) ? ANY_LIST : ANY_OBJECT;
}

/** The field in which to enter what the history lacks. */
export function askingField(field: Field, { kept }: Asked): Field {
  if (typeof kept !== "string") return field;
  if (field.kind === "union") return field.variants.find((each) => each.field.kind === "text")?.field ?? field;
  return field.kind === "json" ? { kind: "text" } : field;
}

/** The variant that the user chose, or else the first that fits best. */
export function variantOf(field: FieldOf<"union">, draft: unknown): Chosen & { field: Field } {
  const scores = draft instanceof Chosen ? [] : field.variants.map((each) => misfits(each.field, draft));
  const { index, inner } = draft instanceof Chosen ? draft : new Chosen(scores.indexOf(Math.min(...scores)), draft);
  return { index, inner, field: field.variants[index]?.field ?? ANY_JSON };
}

function misfits(field: Field, draft: unknown): number {
  if (draft === undefined || draft === null || draft instanceof Asked) return 0;
  if (!canShow(field, draft)) return Infinity;
  const sum = (scores: number[]) => scores.reduce((total, each) => total + Math.min(each, 1000), 0);
  if (field.kind === "union") return Math.min(...field.variants.map((each) => misfits(each.field, draft)));
  if (field.kind === "list") return sum((draft as unknown[]).map((each) => misfits(field.item, each)));
  if (field.kind === "number") return Number(field.whole && /[.e]/i.test(toJson(draft)));
  if (field.kind !== "object") return Number(field.kind === "json");
  return sum(
    membersOf(field, draft).map((each) => {
      const own = memberOf(draft, each.name);
      return own === undefined ? 2 * Number(each.required) : misfits(each.field, own);
    }),
  );
}

/** The arguments that a past call's caller gave. */
export function pastDraft({ arguments: given, defaulted, inexact = [] }: PastCall): Json {
  if (inexact.some((path) => !path.length)) return {};
  const draft = asObject(inexact.reduce(withAsked, given));
  return Object.fromEntries(Object.entries(draft).filter(([name]) => !defaulted.includes(name)));
}

function withAsked(value: unknown, [step, ...rest]: (string | number)[]): unknown {
  if (step === undefined) return new Asked(value);
  if (Array.isArray(value)) return value.with(Number(step), withAsked(value[Number(step)], rest));
  return { ...asObject(value), [step]: withAsked(memberOf(value, String(step)), rest) };
}

/** The schema's own defaults, for fields that should start filled in. */
export function startingValues(schema: Json, wanted: (name: string) => boolean): Json {
  const defaults = Object.entries(asObject(schema.properties)).map(
    ([name, each]) => [name, asObject(each).default] as const,
  );
  return Object.fromEntries(defaults.filter(([name, value]) => value != null && wanted(name)));
}
