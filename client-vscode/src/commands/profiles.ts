import type { SaveProfileParams } from "../common/protocol";
import type { Services } from "../services";
import { confirm, inform } from "../ui/messages";
import { ask, type Choice, markCurrent, pick, pickMany } from "../ui/pickers";
import { counted, joined } from "../common/wording";
import { pickPermission, reviewChange } from "./permissions";
import { type Commands, toolChoice } from "./subjects";

type Profile = SaveProfileParams["servers"];

const NEW_PROFILE = Symbol("new profile");

function switchTo({ backend }: Services, profile: string | null): Promise<unknown> {
  return backend.request("saarthi/updateSettings", { set: { profile } });
}

function serversOf(profile: Profile): string[] {
  return Object.keys(profile).filter((server) => profile[server]);
}

async function chooseServers({ backend }: Services, name: string, profile: Profile): Promise<void> {
  // A profile is global, so it may name servers of projects that are not open.
  const known = (await backend.request("saarthi/listServers", {})).servers.map((server) => server.name);
  const choices = [...new Set([...known, ...Object.keys(profile)])].map((value) => ({
    value,
    label: value,
    picked: Boolean(profile[value]),
  }));
  const chosen = await pickMany(`Servers in the profile ${name}`, choices);
  await backend.request("saarthi/saveProfile", {
    name,
    servers: Object.fromEntries(chosen.map((server) => [server, profile[server] || true])),
  });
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
  await services.backend.request("saarthi/setProfileRule", {
    name,
    server: tool.server,
    tool: tool.name,
    permission: permission ?? undefined,
  });
}

async function createProfile(services: Services, existing: Record<string, Profile>): Promise<void> {
  const name = (await ask("New profile", "A name for a set of servers and tool rules, such as review.")).trim();
  await chooseServers(services, name, existing[name] ?? {});
  inform(`Saved the profile ${name}.`, { "Switch to It": () => switchTo(services, name) });
}

/** Offers its choices again after each change, until it is dismissed. */
async function editProfile(services: Services, name: string): Promise<void> {
  const { backend } = services;
  async function remove(): Promise<void> {
    await confirm(`Delete the profile "${name}"?`, "Its servers stay configured.", "Delete");
    await backend.request("saarthi/removeProfile", { name });
  }
  for (;;) {
    const profile = (await backend.request("saarthi/listProfiles", {})).profiles[name];
    if (!profile) return;
    const act = await pick(`Profile ${name}`, [
      {
        value: () => chooseServers(services, name, profile),
        label: "Choose Servers…",
        description: serversOf(profile).join(", "),
      },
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
    await (chosen === NEW_PROFILE ? createProfile(services, profiles) : switchTo(services, chosen));
  },

  async editProfile(services) {
    const { profiles } = await services.backend.request("saarthi/listProfiles", {});
    const name = await pick("Edit which profile?", [
      ...profileChoices(profiles),
      { value: null, label: "New Profile…" },
    ]);
    await (name === null ? createProfile(services, profiles) : editProfile(services, name));
  },
};
