/**
 * Notifications and input boxes turn `[label](command:...)` into a link, and quick picks turn `$(name)` into an icon.
 * A zero-width space before the parenthesis prevents both, and looks the same.
 */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}
