// JSON text to values and back, with no number rounded on the way. One that JavaScript cannot hold keeps its digits.
import json from "core-js-pure/actual/json";

const LONG_INTEGER = /^-?\d{16,}$/;
const HAS_LONG_INTEGER = /[:,[]-?\d{16}/;

export function isNumber(value: unknown): boolean {
  return typeof value === "number" || json.isRawJSON(value);
}

export function toJson(value: unknown, indent?: number): string {
  return json.stringify(value, undefined, indent);
}

/** For compact JSON from the backend or a page. Reading each value's source is slow, and seldom needed. */
export function fromJson(text: string): unknown {
  if (!HAS_LONG_INTEGER.test(text)) return JSON.parse(text);
  return json.parse(text, (_, value, { source = "" }) =>
    LONG_INTEGER.test(source) && !Number.isSafeInteger(value) ? json.rawJSON(source) : value,
  );
}

/** Each number stays as it was typed. The backend holds any integer, but rounds a fraction as JavaScript does. */
export function fromTypedJson(text: string): unknown {
  const parsed = json.parse(text, (_, value, { source = "" }) => {
    if (typeof value !== "number" || String(value) === source) return value;
    if (/[.e]/i.test(source) && significantDigits(source) !== significantDigits(String(value)))
      throw new Error(`${source} cannot be sent exactly: it would arrive as ${value}. Use fewer digits.`);
    return json.rawJSON(source);
  });
  if (countQuotes(toJson(parsed)) < countQuotes(text))
    throw new Error("An object has the same key twice, and only one would be sent. Remove the other.");
  return parsed;
}

function countQuotes(text: string): number {
  return text.replace(/\\./g, "").split('"').length;
}

function significantDigits(number: string): string {
  return number.replace(/e.*|[-.]/gi, "").replace(/^0+|0+$/g, "");
}
