// Usage: npm run generate -- <schema.json> <output.ts>
import { readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

const [schemaPath, outputPath] = process.argv.slice(2);
const types = await compile(JSON.parse(await readFile(schemaPath, "utf8")), "Protocol", {
  bannerComment: "// Generated from the Python method table by `python3 dev.py generate`. Do not edit.",
  additionalProperties: false,
  style: { printWidth: 120 },
});
await writeFile(outputPath, types);
