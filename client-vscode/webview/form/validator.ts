// Most validators compile code, which the content security policy forbids. This one interprets.
import { Validator } from "@cfworker/json-schema";
import { toJson } from "../../src/common/exactJson";
import { asObject } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import type { Fault } from "./values";

/** What is wrong with each answer to a question. */
export function mismatches(schema: Json, answers: Json): Fault[] {
  // The validator writes into its schema, and knows only JavaScript's numbers.
  const [{ properties, $defs }, plain] = JSON.parse(toJson([schema, answers])) as [Json, Json];
  return Object.entries(plain).flatMap(([name, answer]) => {
    const message = lastError({ $defs, ...asObject(asObject(properties)[name]) }, answer);
    return message ? [{ path: [name], message }] : [];
  });
}

function lastError(schema: Json, value: unknown): string | undefined {
  try {
    return new Validator(schema, "2020-12").validate(value).errors.at(-1)?.error;
  } catch {
    // A pattern in another language's syntax, say. The server has the last word.
    return undefined;
  }
}
