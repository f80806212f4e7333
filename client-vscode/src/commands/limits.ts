// What a server and its calls can reach: the sandbox, rules on arguments, the lock file and the project's limits.
import { asObject, asText } from "../common/json";
import type { Json, Params, Server } from "../common/protocol";
import { counted } from "../common/wording";
import { review } from "../pages/questions";
import { inform, withProgress } from "../ui/messages";
import { ask, type Choice, pick, pickMany } from "../ui/pickers";
import { chooseDestination, projectDestinations } from "./destinations";
import { changeRule } from "./outcomes";
import { chooseServer, chooseTool, type Commands } from "./subjects";

type SandboxChange = Omit<Params<"saarthi/setSandbox">, "server">;
type Step<T> = () => T | Promise<T>;

const PATH_HELP = "A relative path starts from the project, and ~ is your home folder.";
const PROJECT_LIMITS = [
  { key: "mode", value: "ask", label: "Ask about every call" },
  { key: "mode", value: "read-only", label: "Only read-only tools" },
  { key: "allowStdio", value: false, label: "Only remote servers" },
  { key: "serverCreation", value: false, label: "Agents make no servers" },
];

const commaSeparated = (text: string) => text.split(",").flatMap((each) => each.trim() || []);

function sandboxChoices({ name, sandbox }: Server): Choice<Step<SandboxChange>>[] {
  const adding = (key: "read" | "write") => async () => ({
    add: { [key]: (await ask(`Let ${name} ${key}`, `A file or a folder. ${PATH_HELP}`)).trim() },
  });
  async function hosts(): Promise<SandboxChange> {
    const value = Array.isArray(sandbox?.network) ? sandbox.network.join(", ") : undefined;
    const help = "Separated by commas, such as api.example.com, *.example.org, localhost:5432";
    return { network: commaSeparated(await ask(`The hosts that ${name} may reach`, help, { value })) };
  }
  if (!sandbox) {
    const detail = "It reads the system, itself and the project, changes none of your files, and has the network.";
    return [{ value: () => ({}), label: "Run It in a Sandbox", detail }];
  }
  return [
    { value: adding("write"), label: "Let It Write…", description: sandbox.write.join(", ") },
    { value: adding("read"), label: "Let It Read…", description: sandbox.read.join(", ") },
    { value: hosts, label: "Limit the Network to Some Hosts…" },
    sandbox.network === true
      ? { value: () => ({ network: false }), label: "Take the Network Away" }
      : { value: () => ({ network: true }), label: "Give It the Whole Network" },
    { value: () => ({ on: false }), label: "End the Sandbox", detail: "It can then do all that you can." },
  ];
}

function ruleChoices(argument: string): Choice<Step<Json | undefined>>[] {
  const typed = async (help: string) => (await ask(`Rule for ${argument}`, help)).trim();
  return [
    { value: async () => ({ inside: [await typed(`The folder. ${PATH_HELP}`)] }), label: "Inside a Folder…" },
    {
      value: async () => ({ enum: commaSeparated(await typed("The values, separated by commas.")) }),
      label: "One of Some Values…",
    },
    {
      value: async () => ({ pattern: await typed("A regular expression. Put it between ^ and $ to match all.") }),
      label: "Matches a Pattern…",
    },
    { value: () => undefined, label: "No Rule" },
  ];
}

export const limitCommands: Commands = {
  async setSandbox(services, target) {
    const server = await chooseServer(services, target, "Set the sandbox of", (each) => each.transport === "stdio");
    const step = await pick(`Sandbox of ${server.name}`, sandboxChoices(server));
    await changeRule(services, "saarthi/setSandbox", { server: server.name, ...(await step()) });
  },

  async limitArgument(services, target) {
    const tool = await chooseTool(services, target, "Limit an Argument");
    const properties = asObject(asObject(tool.definition.inputSchema).properties);
    const choices = Object.keys({ ...properties, ...tool.config?.require }).map((value) => ({
      value,
      label: value,
      description: tool.config?.require?.[value] ? "limited" : undefined,
      detail: asText(asObject(properties[value]).description),
    }));
    const argument = await pick(`Limit which argument of ${tool.name}?`, choices, "This tool names no arguments.");
    const rule = await (await pick(`What must ${argument} be?`, ruleChoices(argument)))();
    await changeRule(services, "saarthi/limitArgument", { server: tool.server, tool: tool.name, argument, rule });
  },

  async lockTools(services, target) {
    const { backend } = services;
    const subject =
      typeof target === "string"
        ? { server: target }
        : { folder: (await chooseDestination("Lock which project's tools?", projectDestinations())).folder };
    const { changes, fault, text, digest, toolCount } = await withProgress(
      "Listing the project's tools",
      (cancellation) => backend.request("saarthi/lockTools", subject, { cancellation }),
    );
    if (!changes.length && !fault) return inform(`The lock file matches: ${counted(toolCount, "tool")}.`);
    await review(services, {
      title: "Lock these tools?",
      lead: fault ?? `${counted(changes.length, "difference")} from the project's lock file`,
      text,
      choices: ["Not Now", "Write the Lock File"],
      footnote: "A tool that is not as the lock file has it is asked about, whatever allows it.",
    });
    await backend.request("saarthi/lockTools", { ...subject, write: true, digest });
    inform(`Locked ${counted(toolCount, "tool")}. Commit .saarthi/mcp.lock.json to share it.`);
  },

  async setProjectLimits(services) {
    const file = await chooseDestination("Limit which project?", projectDestinations());
    const { project = {} } = (await services.backend.request("saarthi/listServers", {})).settings;
    const choices = PROJECT_LIMITS.map((value) => ({
      value,
      label: value.label,
      description: `"${value.key}": ${JSON.stringify(value.value)}`,
      picked: project[value.key] === value.value,
    }));
    const chosen = await pickMany("Limits for everyone who opens this project", choices);
    if (chosen.filter(({ key }) => key === "mode").length > 1) throw new Error("A project has one mode. Tick one.");
    const cleared = choices.filter(({ picked }) => picked).map(({ value }) => [value.key, null]);
    const set = Object.fromEntries([...cleared, ...chosen.map(({ key, value }) => [key, value])]) as Json;
    await changeRule(services, "saarthi/updateSettings", { ...file, set });
  },
};
