// Does what a window does on its first start, without an editor. tests/editor/test_install.py runs it.
// Usage: node install.cjs BUNDLED STORAGE [--reinstall | --semantic].
// The last line printed is the folder, or the failure.
import { Environments } from "../src/install/environments";
import { messageOf } from "../src/common/wording";

async function install([bundled = "", storage = "", option]: string[]): Promise<string> {
  const environments = await Environments.open(bundled, storage);
  const progress = { signal: new AbortController().signal, report: console.log, log: console.error };
  if (option === "--semantic") return environments.installSemanticExtra(progress);
  return environments.install(progress, option && (await environments.latest()));
}

install(process.argv.slice(2)).then(console.log, (error) => {
  console.log(messageOf(error));
  process.exitCode = 1;
});
