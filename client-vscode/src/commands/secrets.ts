import type { Services } from "../services";
import { confirm, inform } from "../ui/messages";
import { ask, pick } from "../ui/pickers";
import { type Commands, subjectOf } from "./subjects";

async function askForValue({ backend }: Services, name: string): Promise<void> {
  const value = await ask(`Secret ${name}`, `It is stored encrypted. Entries read it as \${secret:${name}}.`, {
    password: true,
  });
  await backend.request("saarthi/setSecret", { name, value });
  inform(`Stored the secret ${name}.`);
}

/** Asks first, if that would replace a value. */
export async function askForSecret(services: Services, name: string): Promise<void> {
  const { exists, usedBy } = await services.backend.request("saarthi/checkSecretName", { name });
  if (exists) {
    const users = usedBy.length ? ` It is used by ${usedBy.join(", ")}.` : "";
    await confirm(
      `Replace the secret ${name}?`,
      `The vault has a value for it, which will be lost.${users}`,
      "Replace",
    );
  }
  await askForValue(services, name);
}

async function askForNewSecret(services: Services): Promise<void> {
  const firstMissing = services.overview.list?.servers.flatMap((server) => server.missingSecrets)[0];
  const name = await ask("Set Secret", "The secret's name, such as API_KEY.", {
    value: firstMissing,
    validate: async (text) => (await services.backend.request("saarthi/checkSecretName", { name: text.trim() })).fault,
  });
  await askForSecret(services, name.trim());
}

export const secretCommands: Commands = {
  /** The target is a secret's name from a quick fix, or a server's row. */
  async setSecret(services, target) {
    const names = typeof target === "string" ? [target] : (subjectOf(target).server?.missingSecrets ?? []);
    for (const name of names) await askForSecret(services, name);
    if (!names.length) await askForNewSecret(services);
  },

  async manageSecrets(services) {
    const { backend } = services;
    const { secrets } = await backend.request("saarthi/listSecrets", {});
    const name = await pick<string | null>("Secrets in the vault", [
      ...secrets.map((value) => ({ value, label: value })),
      { value: null, label: "New Secret…" },
    ]);
    if (name === null) return askForNewSecret(services);
    const remove = await pick(`Secret ${name}`, [
      { value: false, label: "Replace Its Value…" },
      { value: true, label: "Remove…" },
    ]);
    if (!remove) return askForValue(services, name);
    await confirm(`Remove the secret ${name}?`, "Servers that need it stop.", "Remove");
    await backend.request("saarthi/removeSecret", { name });
  },
};
