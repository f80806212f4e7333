// The form library's usual validator compiles code, which the content security policy forbids. This one interprets.
import { Validator } from "@cfworker/json-schema";
import type { ValidatorType } from "@rjsf/utils";
import type { Json } from "../../src/common/protocol";

export function mismatches(schema: Json, value: unknown): string[] {
  // The validator writes into its schema, and refuses undefined anywhere.
  const [plainSchema, plainValue] = JSON.parse(JSON.stringify([schema, value])) as [Json, unknown];
  const { errors } = new Validator(plainSchema, "2020-12", false).validate(plainValue);
  return errors
    .filter((each) => each.keyword !== "properties")
    .map((each) => `${decodeURI(each.instanceLocation.slice(2))}: ${each.error}`);
}

/** The form asks it only which variant of a union a value belongs to. Arguments are checked by the backend. */
export const variantMatcher: ValidatorType = {
  isValid: (schema, value) => mismatches(schema, value).length === 0,
  rawValidation: () => ({}),
  validateFormData: () => ({ errors: [], errorSchema: {} }),
};
