import assert from "node:assert/strict";
import { test } from "node:test";
import { planForm } from "../webview/form/plan";
import { filledValues } from "../webview/form/values";
import { inspectForm } from "./inspectForm";

const TEXT = { type: "string" };
const LIST = { type: "array", items: TEXT };

void test("optional fields left empty are not sent, and required lists are", () => {
  const options = { type: "object", properties: { tags: LIST, key: TEXT }, required: ["tags", "key"] };
  const plan = planForm({ properties: { a: { ...TEXT, default: "x" }, b: LIST, c: LIST, options }, required: ["c"] });
  assert.deepEqual(filledValues(plan, { a: undefined, b: [undefined], options: { tags: [] } }), { c: [] });
});

void test("false, zero, an explicit empty object and unlisted keys are sent", () => {
  const plan = planForm({
    properties: { flag: { type: "boolean" }, count: { type: "integer" }, free: { type: "object" } },
  });
  const values = { flag: false, count: 0, free: {}, unlisted: [] };
  assert.deepEqual(filledValues(plan, values), values);
});

void test("an argument with a configured default is optional, and shows that default", () => {
  const plan = planForm(
    { properties: { a: TEXT, b: TEXT }, required: ["a", "b"] },
    { defaults: { a: "${projectDir}" } },
  );
  assert.deepEqual(plan.schema.required, ["b"]);
  assert.match(JSON.stringify(plan.ui.a), /Default: \$\{projectDir}/);
});

void test("a nullable reference becomes plain fields", () => {
  const point = { type: "object", properties: { x: { type: "number" } } };
  const form = inspectForm({
    $defs: { point },
    properties: { at: { anyOf: [{ $ref: "#/$defs/point" }, { type: "null" }] } },
  });
  assert.deepEqual(form.faults, []);
  assert.equal(form.jsonBoxes, 0);
  assert.match(form.markup, /id="root\/at\/x"/);
});

void test("recursive, remote, dangling and malformed schemas end in a JSON box", () => {
  const $defs = { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } };
  for (const odd of [
    { $ref: "#/$defs/node" },
    { $ref: "#" },
    { $ref: "other.json" },
    { $ref: "#/none" },
    true,
    { type: 7, description: {} },
  ]) {
    const form = inspectForm({ $defs, properties: { odd } });
    assert.deepEqual(form.faults, []);
    assert.ok(form.jsonBoxes > 0, JSON.stringify(odd));
  }
});

void test("references that multiply give a form of bounded size", () => {
  const level = (depth: number) => ({
    properties: Object.fromEntries([..."abcdefghij"].map((name) => [name, { $ref: `#/$defs/${depth + 1}` }])),
  });
  const $defs = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((depth) => [depth, level(depth)]));
  assert.ok(JSON.stringify(planForm({ $defs, ...level(0) }).schema).length < 100_000);
});

void test("markup in a schema is drawn as text", () => {
  const { markup } = inspectForm({ properties: { "<b>": { ...TEXT, description: "<img src=x> [a](command:b)" } } });
  assert.doesNotMatch(markup, /<img|<b>|<a /);
  assert.match(markup, /&lt;img src=x&gt;/);
});
