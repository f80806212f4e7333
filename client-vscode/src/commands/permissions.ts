// Questions that several commands ask about permissions.
import { review } from "../pages/questions";
import type { Tool } from "../common/protocol";
import type { Services } from "../services";
import { inform } from "../ui/messages";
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

export function offerAutoApproval({ backend, overview }: Services): void {
  if (overview.list?.settings.mode !== "ask") return;
  inform("Saved. Saarthi still asks before an agent's call until auto-approval is on.", {
    "Turn On Auto-Approval": () => backend.request("saarthi/updateSettings", { set: { mode: "auto" } }),
  });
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
