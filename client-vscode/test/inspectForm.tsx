import { renderToStaticMarkup } from "react-dom/server";
import { asList, asObject } from "../src/common/json";
import type { Json } from "../src/common/protocol";
import { Fields } from "../webview/form/Fields";
import { planForm } from "../webview/form/plan";
import { filledValues } from "../webview/form/values";

const SAMPLES: Json = { string: "text", number: 1.5, integer: 2, boolean: false };

/** A value for every field, with one item in each list and the given variant of each union, so that all are drawn. */
function sample(schema: Json, variant: number): unknown {
  const variants = asList(schema.anyOf);
  if (variants.length) return sample(asObject(variants[Math.min(variant, variants.length - 1)]), variant);
  if (schema.enum) return asList(schema.enum)[0];
  if (schema.type === "array") return [sample(asObject(schema.items), variant)];
  if (schema.type !== "object") return SAMPLES[String(schema.type)] ?? { any: "JSON" };
  return Object.fromEntries(
    Object.entries(asObject(schema.properties)).map(([name, each]) => [name, sample(asObject(each), variant)]),
  );
}

/** Draws a schema's form, empty and filled in, and says what keeps it from being usable. */
export function inspectForm(schema: Json): { faults: string[]; jsonBoxes: number; markup: string } {
  const faults = new Set<string>();
  let markup = "";
  try {
    const plan = planForm(schema);
    const samples = [0, 1, Infinity].map((variant) => asObject(sample(plan.schema, variant)));
    markup = [{}, ...samples]
      .map((values) => renderToStaticMarkup(<Fields plan={plan} values={values} onChange={() => undefined} />))
      .join("");
    if (markup.includes("unsupported-field")) faults.add("a field is not supported");
    for (const name of Object.keys(asObject(schema.properties))) {
      if (!markup.includes(`>${renderToStaticMarkup(name)}</label>`)) faults.add(`${name} has no field`);
    }
    if (samples.some((values) => JSON.stringify(filledValues(plan, values)) !== JSON.stringify(values)))
      faults.add("a value is not sent as entered");
  } catch (error) {
    faults.add(String(error));
  }
  return { faults: [...faults], jsonBoxes: markup.split('<textarea class="code"').length - 1, markup };
}
