import { showSignIn } from "../pages/signIn";
import type { Params, SavedSignIn } from "../common/protocol";
import type { Services } from "../services";
import { inform, warn, withProgress } from "../ui/messages";
import { ask, type Choice, pick } from "../ui/pickers";
import { expiry, joined } from "../common/wording";
import { chooseServer, type Commands } from "./subjects";

async function savedChoices({ backend }: Services, server?: string): Promise<Choice<SavedSignIn>[]> {
  const { signIns } = await backend.request("saarthi/listSignIns", { server });
  return signIns.map((value) => ({
    value,
    label: value.connection ?? "Unnamed",
    description: value.url,
    detail: joined([
      `used by ${value.servers.join(", ") || "no entry here"}`,
      value.scopes.join(" "),
      expiry(value.expiresAt),
    ]),
  }));
}

async function signOut({ backend }: Services, subject: Params<"saarthi/logout">): Promise<void> {
  const { message, warnings } = await withProgress(
    `Signing out of ${subject.server ?? subject.url}`,
    () => backend.request("saarthi/logout", subject),
    { cancellable: false },
  );
  (warnings.length ? warn : inform)(joined([message, ...warnings], " "));
}

async function link(services: Services, params: Params<"saarthi/linkSignIn">): Promise<void> {
  const { signedIn, message } = await services.backend.request("saarthi/linkSignIn", params);
  inform(message, signedIn ? {} : { "Sign In": () => showSignIn(services, { server: params.server }) });
}

export const signInCommands: Commands = {
  async signIn(services, target) {
    const { name } = await chooseServer(services, target, "Sign in to", (server) => server.signIn);
    await showSignIn(services, { server: name });
  },

  async checkSignIn(services) {
    const url = await ask("Check Sign-in", "The address of a remote MCP server.");
    await showSignIn(services, { url: url.trim() });
  },

  async signOut(services, target) {
    const { name } = await chooseServer(services, target, "Sign out of", (server) => server.signIn?.signedIn);
    await signOut(services, { server: name });
  },

  async linkSignIn(services, target) {
    const { name } = await chooseServer(services, target, "Link which server?", (server) => server.signIn);
    const fresh = { value: null, label: "New Name…", detail: "Keeps a second account apart from the first." };
    const saved = await pick<SavedSignIn | null>(`Saved sign-ins for the address of ${name}`, [
      ...(await savedChoices(services, name)),
      fresh,
    ]);
    const connection = saved ? saved.connection : (await ask("New sign-in", "A name for it, such as work.")).trim();
    await link(services, { server: name, connection, url: saved?.url });
  },

  async manageSignIns(services) {
    const saved = await pick("Saved sign-ins", await savedChoices(services), "You have not signed in to any server.");
    async function linkAnother(): Promise<void> {
      const { name } = await chooseServer(services, undefined, "Link which server?", (server) => server.signIn);
      await link(services, { server: name, connection: saved.connection, url: saved.url });
    }
    const [server] = saved.servers;
    const act = await pick(saved.url, [
      { value: linkAnother, label: "Link a Server to It…" },
      {
        value: () => signOut(services, server ? { server } : { url: saved.url, connection: saved.connection }),
        label: "Sign Out",
      },
    ]);
    await act();
  },
};
