import type { SaveProfileParams } from "../common/protocol";
import type { Services } from "../services";
import { confirm } from "../ui/messages";
import { ask, type Choice, markCurrent, pick } from "../ui/pickers";
import { counted, joined } from "../common/wording";
import { changeRule } from "./outcomes";
import { pickPermission, reviewChange } from "./permissions";
import { chooseServers, chooseTools } from "./profileChecklists";
import { type Commands, toolChoice } from "./subjects";

type Profile = SaveProfileParams["servers"];

const NEW_PROFILE = Symbol("new profile");

function serversOf(profile: Profile): string[] {
  return Object.keys(profile).filter((server) => profile[server]);
}

async function chooseRule(services: Services, name: string, profile: Profile): Promise<void> {
  const ruleOf = ({ server, name: tool }: { server: string; name: string }) => {
    const rules = profile[server];
    return typeof rules === "object" ? rules[tool] : undefined;
  };
  const { tools } = await services.backend.request("saarthi/listTools", { profile: name });
  const choices = tools
    .filter((tool) => profile[tool.server])
    .map((tool) => ({ ...toolChoice(tool), description: joined([tool.server, ruleOf(tool)]) }));
  const tool = await pick(`Set a rule in the profile ${name}`, choices, "The profile's servers have listed no tools.");
  const permission = await pickPermission(`${tool.name} in the profile ${name}`, ruleOf(tool));
  if (permission === "allow") await reviewChange(services, tool);
  await changeRule(services, "saarthi/setProfileRule", {
    name,
    server: tool.server,
    tool: tool.name,
    permission: permission ?? undefined,
  });
}

async function createProfile(services: Services): Promise<void> {
  const name = (await ask("New profile", "A name for a set of servers and tool rules, such as review.")).trim();
  await chooseServers(services, name);
}

/** Offers its choices again after each change, until it is dismissed. */
async function editProfile(services: Services, name: string): Promise<void> {
  const { backend } = services;
  async function remove(): Promise<void> {
    await confirm(`Delete the profile "${name}"?`, "Its rules are discarded. Its servers stay configured.", "Delete");
    await backend.request("saarthi/removeProfile", { name });
  }
  for (;;) {
    const profile = (await backend.request("saarthi/listProfiles", {})).profiles[name];
    if (!profile) return;
    const act = await pick(`Profile ${name}`, [
      {
        value: () => chooseServers(services, name),
        label: "Choose Servers…",
        description: serversOf(profile).join(", "),
      },
      { value: () => chooseTools(services, name), label: "Choose Tools…" },
      { value: () => chooseRule(services, name, profile), label: "Set a Tool's Rule…" },
      { value: remove, label: "Delete Profile…" },
    ]);
    await act();
  }
}

function profileChoices(profiles: Record<string, Profile>): Choice<string | null>[] {
  return Object.entries(profiles).map(([value, profile]) => ({
    value,
    label: value,
    detail: counted(serversOf(profile).length, "server"),
  }));
}

export const profileCommands: Commands = {
  async selectProfile(services) {
    const { profiles, active } = await services.backend.request("saarthi/listProfiles", {});
    const choices = markCurrent(
      [{ value: null, label: "No profile", detail: "All servers, with their own rules" }, ...profileChoices(profiles)],
      active ?? null,
    );
    const chosen = await pick<string | null | typeof NEW_PROFILE>("Profile", [
      ...choices,
      { value: NEW_PROFILE, label: "New Profile…" },
    ]);
    if (chosen === NEW_PROFILE) await createProfile(services);
    else await changeRule(services, "saarthi/updateSettings", { set: { profile: chosen } });
  },

  async editProfile(services) {
    const { profiles } = await services.backend.request("saarthi/listProfiles", {});
    const name = await pick("Edit which profile?", [
      ...profileChoices(profiles),
      { value: null, label: "New Profile…" },
    ]);
    await (name === null ? createProfile(services) : editProfile(services, name));
  },
};
