import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const throughMessages = "Use src/ui/messages.ts, which keeps a server's text from becoming a link or an icon.";

export default defineConfig(
  { ignores: ["dist", "src/protocol.gen.ts"] },
  js.configs.recommended,
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: { console: "readonly", process: "readonly" } } },
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  { rules: { "no-nested-ternary": "error" } },
  { files: ["webview/**"], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ["src/**"],
    ignores: ["src/ui/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...[
          "showInformationMessage",
          "showWarningMessage",
          "showErrorMessage",
          "showQuickPick",
          "showInputBox",
          "createQuickPick",
          "withProgress",
        ].map((property) => ({ property, message: throughMessages })),
      ],
    },
  },
);
