import { build } from "esbuild";

const shared = { bundle: true, minify: true, outdir: "dist", logLevel: "warning", legalComments: "linked" };

await Promise.all([
  build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", target: "node20", external: ["vscode"] }),
  build({ ...shared, entryPoints: { webview: "webview/main.tsx" }, target: "es2023", loader: { ".ttf": "file" } }),
]);
