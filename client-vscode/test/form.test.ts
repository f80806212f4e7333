import assert from "node:assert/strict";
import { test } from "node:test";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { fromJson, toJson } from "../src/common/exactJson";
import type { Json, PastCall } from "../src/common/protocol";
import { Asked, Chosen, pastDraft, Typed } from "../webview/form/drafts";
import { Fields } from "../webview/form/Fields";
import { planForm, type PlanOptions } from "../webview/form/plan";
import { mismatches } from "../webview/form/validator";
import { readForm } from "../webview/form/values";

const TEXT = { type: "string" };
const NUMBER = { type: "number" };
const LIST = { type: "array", items: TEXT };

const sent = (schema: Json, draft: unknown) => toJson(readForm(planForm(schema), draft).values);
const faults = (schema: Json, draft: unknown) =>
  readForm(planForm(schema), draft).faults.map(({ path, message }) => `${path.join(".")}: ${message}`);

function drawn(schema: Json, draft: unknown = {}, options?: PlanOptions): string {
  const props = { field: planForm(schema, options), draft, faults: [], label: "Arguments", onChange: () => undefined };
  return renderToStaticMarkup(createElement(Fields, props));
}

void test("what is not set is left out, or sent empty if it is required", () => {
  const options = { type: "object", properties: { key: TEXT }, required: ["key"] };
  const schema = {
    properties: { a: { ...TEXT, default: "x" }, b: LIST, c: LIST, d: TEXT, options },
    required: ["c", "d"],
  };
  assert.equal(sent(schema, {}), '{"c":[],"d":""}');
  assert.equal(sent(schema, { b: [undefined], options: {} }), '{"b":[""],"c":[],"d":"","options":{"key":""}}');
});

void test("a required value that cannot be empty is asked for", () => {
  const schema = { properties: { n: NUMBER, b: { type: "boolean" } }, required: ["n", "b", "unlisted"] };
  assert.deepEqual(faults(schema, {}), ["n: Enter a value.", "b: Choose a value.", "unlisted: Enter a value."]);
});

void test("a number is sent as it was typed, or refused", () => {
  const schema = { properties: { n: NUMBER } };
  for (const text of ["1234567890123456789", "-9007199254740993", "1.10", "1e3", "0.1", "-0.0"])
    assert.equal(sent(schema, { n: new Typed("number", text) }), `{"n":${text}}`);
  for (const text of ["0.12345678901234567891", "1e400", "1e-400", "9007199254740993.0"])
    assert.match(faults(schema, new Typed("json", `{"n": [${text}]}`)).join(), /cannot be sent exactly/);
  for (const text of ["1,5", "007", "0x10", '"1"'])
    assert.match(faults(schema, { n: new Typed("number", text) }).join(), /Write a number/);
});

void test("a key that is typed twice is refused", () => {
  assert.match(faults({}, new Typed("json", '{"a": {"b": 1, "b": 2}}')).join(), /same key twice/);
  assert.deepEqual(faults({}, new Typed("json", String.raw`{"a": "\u0022\"\\", "b": {"a": 1}}`)), []);
});

void test("messages keep long integers, and leave look-alikes as they are", () => {
  const text =
    '{"a":[1234567890123456789,-1234567890123456789],"b":":1234567890123456789","c":{"rawJSON":"1"},"__proto__":1}';
  assert.equal(toJson(fromJson(text)), text);
  assert.deepEqual(fromJson('{"time":1798000000000000}'), { time: 1798000000000000 });
});

void test("a value that its field cannot show is shown as JSON, and sent unchanged", () => {
  const schema = { properties: { a: TEXT, b: { enum: ["x"] }, c: LIST, d: NUMBER } };
  const draft = { a: "one\r\ntwo", b: "y", c: null, d: "7", unknown: { k: [] } };
  assert.equal(sent(schema, draft), toJson(draft));
  assert.equal(drawn(schema, draft).split('class="code"').length - 1, 5);
});

void test("a variant's constant is sent, also if it has a default or the variants share members", () => {
  const variant = (kind: string) => ({ properties: { kind: { const: kind, default: kind } } });
  const shape = { properties: { name: TEXT }, oneOf: [variant("circle"), variant("rect")] };
  const schema = { properties: { shape }, required: ["shape"] };
  assert.equal(sent(schema, {}), '{"shape":{"kind":"circle"}}');
  assert.equal(sent(schema, { shape: new Chosen(1, { name: "a" }) }), '{"shape":{"name":"a","kind":"rect"}}');
  assert.match(drawn(schema, { shape: { kind: "rect" } }), /selected="">name, kind: &quot;rect/);
});

void test("a configured default makes its argument optional, and shows", () => {
  const schema = { properties: { a: TEXT, b: { type: "boolean", default: false } }, required: ["a"] };
  const markup = drawn(schema, {}, { defaults: { a: "${projectDir}", unlisted: 1 } });
  assert.deepEqual(markup.match(/Default: [^"<]+|required/g), [
    "Default: ${projectDir}",
    "Default: false",
    "Default: 1",
  ]);
});

void test("a required member's default shows beside its label", () => {
  const item = { properties: { on: { type: "boolean", default: false } }, required: ["on"] };
  assert.match(
    drawn({ properties: { rows: { type: "array", items: item } } }, { rows: [{}] }),
    /required, default false/,
  );
});

void test("what the history lacks is asked for, also inside a value of open shape", () => {
  const schema = { properties: { headers: { type: "object" }, kept: TEXT } };
  const given = { headers: { key: "Bearer ***", other: 1 }, kept: "***", fromConfig: 1 };
  const draft = pastDraft({
    arguments: given,
    defaulted: ["fromConfig"],
    inexact: [["headers", "key"]],
  } as unknown as PastCall);
  assert.deepEqual(faults(schema, draft), ["headers.key: Enter this value again."]);
  const entered = { ...draft, headers: { key: new Asked("Bearer ***", "Bearer k"), other: 1 } };
  assert.equal(sent(schema, entered), '{"headers":{"key":"Bearer k","other":1},"kept":"***"}');
  assert.deepEqual(pastDraft({ arguments: { start: "{" }, inexact: [[]] } as unknown as PastCall), {});
});

void test("a shortened list is asked for as a list, also where text would do", () => {
  const schema = { properties: { rows: { anyOf: [TEXT, LIST] } } };
  assert.match(drawn(schema, { rows: new Asked(["a…"]) }), /<option value="1">array/);
});

void test("an answer's fault is at its field, and a pattern that JavaScript refuses is left to the server", () => {
  const properties = { phone: { ...TEXT, pattern: String.raw`^\d+\-\d+$` }, "a/b": { ...NUMBER, maximum: 9 } };
  assert.deepEqual(mismatches({ properties }, { phone: "1-2", "a/b": 10 }), [
    { path: ["a/b"], message: "10 is greater than 9." },
  ]);
});

void test("recursive, remote, dangling and malformed schemas end in a JSON box", () => {
  const $defs = { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } };
  const references = ["#/$defs/node", "#", "other.json", "#/none"].map(($ref) => ({ $ref }));
  for (const odd of [...references, true, { type: 7, description: {} }])
    assert.match(drawn({ $defs, properties: { odd } }), /class="code"/, toJson(odd));
});

void test("references that multiply give a form of bounded size", () => {
  const level = (depth: number) => ({
    properties: Object.fromEntries([..."abcdefghij"].map((name) => [name, { $ref: `#/$defs/${depth + 1}` }])),
  });
  const $defs = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((depth) => [depth, level(depth)]));
  assert.ok(toJson(planForm({ $defs, ...level(0) })).length < 300_000);
});

void test("markup in a schema is drawn as text", () => {
  const markup = drawn({ properties: { "<b>": { ...TEXT, description: "<img src=x> [a](command:b)" } } });
  assert.doesNotMatch(markup, /<img|<b>|<a /);
  assert.match(markup, /&lt;img src=x&gt;/);
});

void test("a choice without a title is named by its value and its description", () => {
  const anyOf = [
    { const: 188, description: "Technology" },
    { const: 1, title: "All", description: "Each" },
    { const: 2 },
  ];
  const form = planForm({ properties: { zone: { anyOf } } });
  const field = form.kind === "object" ? form.members[0]?.field : undefined;
  assert.deepEqual(field?.kind === "choice" && field.options.map((each) => each.name), ["188: Technology", "All", "2"]);
});
