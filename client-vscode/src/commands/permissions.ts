// Questions that several commands ask about permissions.
import { review } from "../pages/questions";
import type { Tool } from "../common/protocol";
import type { Services } from "../services";
import { type Choice, markCurrent, pick } from "../ui/pickers";

type Permission = Tool["permission"];

const PERMISSIONS: Choice<Permission | null>[] = [
  { value: "ask", label: "Ask", detail: "An agent's call waits for your approval." },
  { value: "allow", label: "Allow", detail: "Agents call without asking, while auto-approval is on." },
  { value: "deny", label: "Deny", detail: "Hidden from agents, and every call is refused." },
  { value: null, label: "Not set", detail: "The other rules decide." },
];

export function pickPermission(title: string, current: Permission | undefined): Promise<Permission | null> {
  return pick(title, markCurrent(PERMISSIONS, current ?? null));
}

/** Allowing a tool accepts its new description and schema, so the user sees them first. */
export async function reviewChange(services: Services, tool: Tool): Promise<void> {
  if (!tool.change) return;
  const lead = `${tool.server} has changed this tool since you allowed it.`;
  await review(services, {
    title: `Allow the changed ${tool.name}?`,
    lead,
    text: tool.change,
    choices: ["Keep Asking", "Accept the Change"],
  });
}
