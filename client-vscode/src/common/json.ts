// Reading JSON whose shape is not known. Definitions and results pass through the backend unchanged, so any field
// may hold anything.
import { isNumber } from "./exactJson";
import type { Json } from "./protocol";

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);
}

export function asObject(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}
