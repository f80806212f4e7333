import { readdir } from "node:fs/promises";
import { loadModule } from "./load-module.mjs";

for (const name of await readdir("test")) if (name.endsWith(".test.ts")) await loadModule(`test/${name}`);
