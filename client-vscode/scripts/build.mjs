import { build } from "esbuild";

const shared = { bundle: true, minify: true, outdir: "dist", logLevel: "warning", legalComments: "linked" };
// The bridge of MCP Apps is large, so only the runner of a tool that has a page loads it.
const pages = { webview: "webview/main.tsx", "app-runner": "webview/apps/main.tsx" };

await Promise.all([
  build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", target: "node20", external: ["vscode"] }),
  build({ ...shared, entryPoints: pages, target: "es2023", loader: { ".ttf": "file" } }),
]);
