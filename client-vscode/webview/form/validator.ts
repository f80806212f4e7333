// Most validators compile code, which the content security policy forbids. This one interprets.
import { Validator } from "@cfworker/json-schema";
import { toJson } from "../../src/common/exactJson";
import type { Json } from "../../src/common/protocol";

export function mismatches(schema: Json, value: unknown): string[] {
  // The validator writes into its schema, and knows only JavaScript's numbers.
  const [plainSchema, plainValue] = JSON.parse(toJson([schema, value])) as [Json, unknown];
  const { errors } = new Validator(plainSchema, "2020-12", false).validate(plainValue);
  return errors
    .filter((each) => each.keyword !== "properties")
    .map((each) => `${decodeURI(each.instanceLocation.slice(2))}: ${each.error}`);
}
