// Usage: npm run survey-forms -- <folder>
// The folder's catalog.json maps each server's name to its tool definitions.
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { loadModule } from "./load-module.mjs";

const { inspectForm } = await loadModule("test/inspectForm.tsx");
const folder = resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
const tools = Object.values(JSON.parse(await readFile(join(folder, "catalog.json"), "utf8"))).flat();
const groups = { "plain fields only": [], "a JSON box for a value of open shape": [], "need the JSON view": [] };
const [plain, boxed, unusable] = Object.values(groups);

for (const { name, inputSchema } of tools) {
  const { faults, jsonBoxes } = inspectForm(inputSchema);
  if (faults.length) unusable.push(`${name}: ${faults.join("; ")}`);
  else if (jsonBoxes) boxed.push(name);
  else plain.push(name);
}
console.log(`${tools.length} tools`);
for (const [label, members] of Object.entries(groups)) console.log(`${String(members.length).padStart(5)}  ${label}`);
for (const line of unusable) console.log(line);
process.exitCode = unusable.length ? 1 : 0;
