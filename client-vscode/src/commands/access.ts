// Trust and remembered answers.
import { review } from "../pages/questions";
import { inform } from "../ui/messages";
import { type Choice, pickMany } from "../ui/pickers";
import type { TrustParams } from "../common/protocol";
import { counted, joined } from "../common/wording";
import { changeRule } from "./outcomes";
import { chooseServer, type Commands } from "./subjects";

const WHOLE_FOLDER = "Trust the Whole Folder";
const IN_SANDBOX = "Trust, in a Sandbox";

export const accessCommands: Commands = {
  async trustServer(services, target) {
    const { backend } = services;
    const { name } = await chooseServer(services, target, "Trust", (server) => server.trust !== "trusted");
    const { server, folder, text, digest, sandbox } = await backend.request("saarthi/describeTrust", { server: name });
    if (!folder) return inform(`${server} is a global entry, which is always trusted.`);
    const choice = await review(services, {
      title: `Trust ${server}?`,
      lead: `From the project ${folder}`,
      text,
      choices: [
        "Not Now",
        ...(sandbox ? [IN_SANDBOX] : []),
        ...(sandbox === "chosen" ? [] : ["Trust This Server"]),
        WHOLE_FOLDER,
      ],
      footnote: joined(
        [
          sandbox === "offered" &&
            "In a sandbox it reads only the system and the project, changes none of your files, and has the network.",
          "Trusting the whole folder also covers its other servers, and later changes to any of them.",
        ],
        " ",
      ),
    });
    await backend.request("saarthi/trust", {
      server,
      digest,
      folder: choice === WHOLE_FOLDER ? folder : undefined,
      sandbox: choice === IN_SANDBOX || undefined,
    });
  },

  async manageTrust({ backend }) {
    const { folders } = await backend.request("saarthi/listTrust", {});
    const choices = folders.flatMap(({ folder, whole, servers }): Choice<TrustParams>[] =>
      whole
        ? [{ value: { folder }, label: "The whole folder", description: folder }]
        : servers.map((server) => ({ value: { folder, server }, label: server, description: folder })),
    );
    if (!choices.length) return inform("No project server is trusted on this machine.");
    const chosen = await pickMany("Trusted on this machine: tick what to revoke", choices);
    for (const params of chosen) await backend.request("saarthi/revokeTrust", params);
    if (chosen.length) inform(`Revoked ${counted(chosen.length, "grant")} of trust.`);
  },

  async manageApprovals(services) {
    const { approvals } = await services.backend.request("saarthi/listApprovals", {});
    if (!approvals.length) return inform("No answers are remembered.");
    const choices = approvals.map((each) => ({
      value: each.id,
      label: each.tool,
      description: joined([each.server, each.inside ? `inside ${each.inside}` : each.scope, each.project]),
    }));
    const chosen = await pickMany("Remembered answers: tick what to forget", choices);
    for (const id of chosen) await changeRule(services, "saarthi/revokeApproval", { id });
    if (chosen.length) inform(`Forgot ${counted(chosen.length, "answer")}.`);
  },
};
