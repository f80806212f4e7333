// What is sent for a draft. It takes the same turns as the controls that draw the draft.
import { fromTypedJson } from "../../src/common/exactJson";
import { asList, asObject, isObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { messageOf } from "../../src/common/wording";
import { Asked, askingField, memberOf, membersOf, showing, Typed, variantOf } from "./drafts";
import { constantOf, type Field } from "./plan";

export type Path = (string | number)[];

export interface Fault {
  path: Path;
  message: string;
  /** Another view would lose what the field holds: text that is no value yet, or the request for a value. */
  holdsView?: boolean;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;

/** A field that is not set is left out. A required one is sent empty, if its kind can be. */
export function readForm(form: Field, draft: unknown): { values: Json; faults: Fault[] } {
  const faults: Fault[] = [];

  function read(own: Field, draft: unknown, required: boolean, path: Path): unknown {
    const fail = (message: string, holdsView = false) => void faults.push({ path, message, holdsView });
    if (draft instanceof Asked)
      return draft.entered === undefined
        ? fail("Enter this value again.", true)
        : read(askingField(own, draft), draft.entered, true, path);
    const field = showing(own, draft);
    if (draft instanceof Typed && draft.text.trim()) {
      try {
        const value = typedValue(draft);
        return path.length || isObject(value) ? value : fail('Write an object, such as { "name": "value" }.', true);
      } catch (error) {
        return fail(messageOf(error), true);
      }
    }
    if (draft instanceof Typed) draft = path.length ? undefined : {};
    if (draft === null || (draft === undefined && !required)) return draft;
    switch (field.kind) {
      case "union": {
        const variant = variantOf(field, draft);
        return read(variant.field, variant.inner, true, path);
      }
      case "object": {
        const entries = membersOf(field, draft).map(
          (each) =>
            [each.name, read(each.field, memberOf(draft, each.name), each.required, [...path, each.name])] as const,
        );
        return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
      }
      case "list":
        return asList(draft)
          .map((item, index) => read(field.item, item, true, [...path, index]))
          .filter((item) => item !== undefined);
      case "ticks":
        return draft ?? [];
      case "text":
        return draft ?? (field.mustBeFilled ? fail("Fill this in.") : "");
      case "choice":
        return draft ?? constantOf(field) ?? fail("Choose a value.");
      default:
        return draft ?? fail("Enter a value.");
    }
  }

  return { values: asObject(read(form, draft, true, [])), faults };
}

function typedValue({ as, text }: Typed): unknown {
  if (as === "number" && !NUMBER.test(text.trim())) throw new Error("Write a number, such as 12, -3 or 0.5.");
  return fromTypedJson(text);
}
