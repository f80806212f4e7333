// The editor's theme, in the terms of MCP Apps.
import type { McpUiHostContext, McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";

const EDITOR_VARIABLES: Partial<McpUiStyles> = {
  "--color-background-primary": "editor-background",
  "--color-background-secondary": "editorWidget-background",
  "--color-background-tertiary": "input-background",
  "--color-background-inverse": "foreground",
  "--color-background-info": "inputValidation-infoBackground",
  "--color-background-danger": "inputValidation-errorBackground",
  "--color-background-success": "diffEditor-insertedTextBackground",
  "--color-background-warning": "inputValidation-warningBackground",
  "--color-text-primary": "foreground",
  "--color-text-secondary": "descriptionForeground",
  "--color-text-tertiary": "disabledForeground",
  "--color-text-inverse": "editor-background",
  "--color-text-info": "textLink-foreground",
  "--color-text-danger": "errorForeground",
  "--color-text-success": "testing-iconPassed",
  "--color-text-warning": "editorWarning-foreground",
  "--color-text-disabled": "disabledForeground",
  "--color-border-primary": "checkbox-border",
  "--color-border-secondary": "panel-border",
  "--color-border-info": "inputValidation-infoBorder",
  "--color-border-danger": "inputValidation-errorBorder",
  "--color-border-success": "testing-iconPassed",
  "--color-border-warning": "inputValidation-warningBorder",
  "--color-ring-primary": "focusBorder",
  "--font-sans": "font-family",
  "--font-mono": "editor-font-family",
  "--font-text-md-size": "font-size",
};

export function currentTheme(): Pick<McpUiHostContext, "theme" | "styles"> {
  const style = getComputedStyle(document.documentElement);
  // A page keeps a variable that it is no longer sent, so one that this theme lacks is reset.
  const values = Object.entries(EDITOR_VARIABLES).map(([name, source]) => [
    name,
    style.getPropertyValue(`--vscode-${source}`),
  ]);
  return {
    theme: document.body.matches(".vscode-light, .vscode-high-contrast-light") ? "light" : "dark",
    styles: { variables: Object.fromEntries(values) as McpUiStyles },
  };
}

export function onThemeChange(changed: () => void, until: AbortSignal): void {
  const observer = new MutationObserver(changed);
  observer.observe(document.documentElement, { attributeFilter: ["style"] });
  observer.observe(document.body, { attributeFilter: ["class"] });
  until.addEventListener("abort", () => observer.disconnect());
}
