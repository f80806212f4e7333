import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";

/** Loads TypeScript, which Node 20 cannot do itself. */
export async function loadModule(entryPoint) {
  const folder = await mkdtemp(join(tmpdir(), "saarthi-"));
  const outfile = join(folder, "module.cjs");
  try {
    await build({ entryPoints: [entryPoint], bundle: true, platform: "node", outfile, sourcemap: "inline" });
    return createRequire(import.meta.url)(outfile);
  } finally {
    await rm(folder, { recursive: true });
  }
}
