// Generated from the Python method table by `python3 dev.py generate`. Do not edit.

export interface Protocol {
  Requests: {
    /**
     * The settings, and every configured server with its state. Starts nothing.
     */
    "saarthi/listServers": {
      params: NoParams;
      result: ServerList;
    };
    /**
     * Reads the files again and restarts one server, or all. Answers at once.
     */
    "saarthi/restartServer": {
      params: RestartParams;
      result: Done;
    };
    /**
     * What to tell the user before `restartServer`, if others use a shared server that it would restart.
     */
    "saarthi/describeRestart": {
      params: RestartParams;
      result: RestartWarning;
    };
    /**
     * Every Saarthi process and its local servers, with their users and memory.
     */
    "saarthi/listProcesses": {
      params: NoParams;
      result: ProcessList;
    };
    /**
     * Ends the shared servers of this name, or all, in every project. Answers once they have gone.
     */
    "saarthi/stopServers": {
      params: RestartParams;
      result: StoppedServers;
    };
    /**
     * Walks through the steps to a working server, and names the one that fails. With `scope`, it never reports on an entry of the other scope, and with a project's `folder`, never on another folder's.
     */
    "saarthi/testServer": {
      params: TestParams;
      result: TestReport;
    };
    /**
     * A server's log. `follow` switches `saarthi/didLog` on or off, and `trace` the logging of its messages.
     */
    "saarthi/serverLog": {
      params: LogParams;
      result: Text;
    };
    /**
     * Changes `${taskDir}`, as when a task moves to a worktree. Restarts only the servers that use it.
     */
    "saarthi/setTaskDir": {
      params: TaskDirParams;
      result: Done;
    };
    /**
     * Says whether the editor trusts the workspace. If not, no project entry and no stdio server runs.
     */
    "saarthi/setWorkspaceTrust": {
      params: WorkspaceTrustParams;
      result: Done;
    };
    /**
     * Serves the gateway on loopback HTTP, for a client that sends the token as a bearer. Calling again changes its options.
     */
    "saarthi/startGateway": {
      params: GatewayParams;
      result: Endpoint;
    };
    /**
     * The config with which another client starts the gateway, and the file that it goes in.
     */
    "saarthi/gatewaySnippet": {
      params: SnippetParams;
      result: Snippet;
    };
    /**
     * The global or the project's config file, which is created if it is missing.
     */
    "saarthi/configFile": {
      params: FileParams;
      result: File;
    };
    /**
     * A server's entry as written, in a wrapper and ready to share: plaintext secrets are masked.
     */
    "saarthi/serverConfig": {
      params: ServerParams;
      result: Text;
    };
    /**
     * Adds and trusts servers: from `config`, `commandLine`, `url`, or `text`, which is pasted JSON, a command line, a URL or another agent's `mcp add` line. `env` has the lines of a dotenv file, and `headers` lines of `Name: value`. `values` fills the blanks of `previewServer`; only `text` is refused for a sample. `useVault` moves the secrets to the vault.
     */
    "saarthi/addServer": {
      params: AddParams;
      result: Added;
    };
    /**
     * What `addServer` would write, and the samples and inputs that need a value. It writes and starts nothing.
     */
    "saarthi/previewServer": {
      params: AddParams;
      result: AddPreview;
    };
    /**
     * Sets fields in the file that defines the entry, and trusts those fields. Null removes one, but turns `disabled` to false. There is an outcome for `permission`, and for a server that was enabled and still may not run.
     */
    "saarthi/updateServer": {
      params: UpdateParams;
      result: Changed;
    };
    /**
     * Sets the server to `ask`, and ends the allows that outrank that: its entry's, its remembered answers and the active profile's.
     */
    "saarthi/askForAllTools": {
      params: ServerParams;
      result: Changed;
    };
    /**
     * Ticks or clears "Always allow" for one tool, or sets its `permission`, `arguments` or `scopes`. Allowing accepts a changed tool.
     */
    "saarthi/updateTool": {
      params: UpdateToolParams;
      result: Changed;
    };
    /**
     * Takes a tool off `disabledTools`, and adds it to an `enabledTools` that leaves it out.
     */
    "saarthi/enableTool": {
      params: EnableToolParams;
      result: Changed;
    };
    /**
     * Removes the entry from the file that defines it, or from the file of `scope`.
     */
    "saarthi/removeServer": {
      params: RemoveParams;
      result: Done;
    };
    /**
     * Sets keys under `settings` in the global file, or in a project's, where they can only restrict. Null removes one. Setting `profile` switches profiles.
     */
    "saarthi/updateSettings": {
      params: SettingsParams;
      result: Changed;
    };
    /**
     * On moves from the mode `ask` to `auto`, and off from `auto` or `full` to `ask`. Neither ends `read-only`.
     */
    "saarthi/setAutoApproval": {
      params: AutoApprovalParams;
      result: Changed;
    };
    /**
     * The valid profiles, and the active one.
     */
    "saarthi/listProfiles": {
      params: NoParams;
      result: Profiles;
    };
    /**
     * Creates or replaces a profile. A server keeps its `onlyTools` unless that param gives another list, or null.
     */
    "saarthi/saveProfile": {
      params: SaveProfileParams;
      result: Changed;
    };
    /**
     * Every server and known tool, and whether the profile has it.
     */
    "saarthi/describeProfile": {
      params: NameParams;
      result: Checklist;
    };
    /**
     * Saves that checklist. Without `laterTools` the ticked tools become `onlyTools`; with it the others are denied.
     */
    "saarthi/setProfileTools": {
      params: ProfileToolsParams;
      result: Changed;
    };
    /**
     * Lets a server into a profile or, with `tool`, that tool and no other.
     */
    "saarthi/addToProfile": {
      params: AddToProfileParams;
      result: Changed;
    };
    /**
     * Sets one tool's rule in a profile, or without `permission` removes it.
     */
    "saarthi/setProfileRule": {
      params: ProfileRuleParams;
      result: Changed;
    };
    /**
     * Removes a profile that is not the active one.
     */
    "saarthi/removeProfile": {
      params: NameParams;
      result: Done;
    };
    /**
     * Previews what other products, or one `file`, have configured. With `write` it adds them, or those whose ids are in `only`.
     */
    "saarthi/importServers": {
      params: ImportParams;
      result: ImportResult;
    };
    /**
     * Scaffolds a server in a new `directory`, puts its `secrets` in the vault and adds its entry. Gives its source file.
     */
    "saarthi/newServer": {
      params: NewServerParams;
      result: File;
    };
    /**
     * What the user should see before trusting a project entry.
     */
    "saarthi/describeTrust": {
      params: ServerParams;
      result: TrustPrompt;
    };
    /**
     * Trusts an entry as it stands, or a whole folder with its later changes, or both. With `sandbox` true the entry runs only in a sandbox, until it is trusted with false.
     */
    "saarthi/trust": {
      params: TrustParams;
      result: Done;
    };
    /**
     * Every trusted folder and entry on this machine.
     */
    "saarthi/listTrust": {
      params: NoParams;
      result: TrustList;
    };
    /**
     * Revokes the trust in one entry or, without `server`, all trust in a folder, and in its other git worktrees.
     */
    "saarthi/revokeTrust": {
      params: TrustParams;
      result: Done;
    };
    /**
     * The remembered answers.
     */
    "saarthi/listApprovals": {
      params: NoParams;
      result: ApprovalList;
    };
    /**
     * Forgets a remembered answer. There is an outcome if this workspace has a server of that name.
     */
    "saarthi/revokeApproval": {
      params: IdParams;
      result: Changed;
    };
    /**
     * The names in the vault. No method gives a value.
     */
    "saarthi/listSecrets": {
      params: NoParams;
      result: SecretList;
    };
    /**
     * Stores a secret, and starts or restarts the servers that use it.
     */
    "saarthi/setSecret": {
      params: SecretParams;
      result: Done;
    };
    /**
     * Removes a secret, and stops the servers that need it.
     */
    "saarthi/removeSecret": {
      params: NameParams;
      result: Done;
    };
    /**
     * Whether an entry or a URL needs a sign-in, the ways to identify, and the scopes that would be requested.
     */
    "saarthi/checkSignIn": {
      params: ServerOrUrlParams;
      result: SignInCheck;
    };
    /**
     * Signs in through the browser, and answers when that is done. `scopes` replaces those that `checkSignIn` gave, and `without` switches off some of its `extras`.
     */
    "saarthi/login": {
      params: LoginParams;
      result: SignInResult;
    };
    /**
     * Takes the address that the browser ended on, where it could not reach this machine.
     */
    "saarthi/finishLogin": {
      params: FinishLoginParams;
      result: Done;
    };
    /**
     * Deletes a sign-in for every front end, and revokes it where the server allows. Name an entry, or give `url` and `connection` from `listSignIns`.
     */
    "saarthi/logout": {
      params: LogoutParams;
      result: SignOutResult;
    };
    /**
     * The saved sign-ins, each with the entries that use it. With `server`, only those for that entry's address.
     */
    "saarthi/listSignIns": {
      params: ListSignInsParams;
      result: SignInList;
    };
    /**
     * Sets the entry's `oauth.connection`, so that it uses the sign-in of that name for its URL. With the `url` of a saved sign-in, it is refused unless the entry would get that very one.
     */
    "saarthi/linkSignIn": {
      params: LinkParams;
      result: LinkResult;
    };
    /**
     * Gives the entry a client of the user's own, with its secret in the vault. Without `clientId`, removes it.
     */
    "saarthi/setOauthClient": {
      params: ClientParams;
      result: Done;
    };
    /**
     * Every agent that Saarthi knows. With `check`, each written command is run to see that it still starts.
     */
    "saarthi/listAgents": {
      params: ListAgentsParams;
      result: AgentList;
    };
    /**
     * Previews the changes that connect `agents`, or all that are found. With `write` it makes them, or those whose ids are in `only`. `move` imports an agent's own servers, and switches them off there. `askIn` says whose prompt asks. Without it, `search` or `profile`, an entry keeps its own; an empty `profile` removes it.
     */
    "saarthi/connectAgents": {
      params: ConnectParams;
      result: AgentChanges;
    };
    /**
     * Undoes `connectAgents`, for `agents` or all that are connected, in one `scope` or both. It previews and writes in the same way.
     */
    "saarthi/disconnectAgents": {
      params: DisconnectParams;
      result: AgentChanges;
    };
    /**
     * The page of a tool that has one, with the policy to draw it under.
     */
    "saarthi/readPage": {
      params: PageParams;
      result: AppPage;
    };
    /**
     * The MCP result of a page's request to its server, under the rules for agents. `owner` is from `readPage`.
     */
    "saarthi/answerPage": {
      params: PageRequestParams;
      result: {
        [k: string]: unknown;
      };
    };
    /**
     * Refuses a link that a page may not open. Any other may be opened after a yes to the `question`.
     */
    "saarthi/checkPageLink": {
      params: PageLinkParams;
      result: PageLink;
    };
    /**
     * The files of a page's `ui/download-file`, which may be saved after a yes to the `question`.
     */
    "saarthi/readPageFiles": {
      params: PageFilesParams;
      result: PageFiles;
    };
    /**
     * The saved checks of the projects, and then the global ones. `saarthi/didChange` also follows a change to them.
     */
    "saarthi/listChecks": {
      params: NoParams;
      result: CheckList;
    };
    /**
     * Runs the checks of one `file`, or those with these `names`, in its order. They count as the user's own calls, so send this only when the user asks for it. With a `runId`, `saarthi/didRunCheck` tells each result as it comes.
     */
    "saarthi/runChecks": {
      params: RunChecksParams;
      result: CheckResults;
    };
    /**
     * Saves a call as a check: one with the `result` to expect, or the one with this `callId` in the history.
     */
    "saarthi/saveCheck": {
      params: SaveCheckParams;
      result: CheckPlace;
    };
    /**
     * Replaces the `editor` of the initialization options, as when the gateway is no longer offered to its chat.
     */
    "saarthi/setEditor": {
      params: EditorInfo;
      result: Done;
    };
    /**
     * Says whether `saarthi-mcp` is on the PATH. If not, `write` adds it to `~/.local/bin`, replacing no file.
     */
    "saarthi/putOnPath": {
      params: PathParams;
      result: CommandPlace;
    };
    /**
     * Which of a new user's first steps are done, through any front end. Starts nothing.
     */
    "saarthi/firstSteps": {
      params: NoParams;
      result: FirstSteps;
    };
    /**
     * Puts a local server in a sandbox, or takes it out. `add` has an item for `read`, `write` or `env`, and `network` replaces that limit.
     */
    "saarthi/setSandbox": {
      params: SandboxParams;
      result: Changed;
    };
    /**
     * Sets `tools.TOOL.require.ARGUMENT` or, without `rule`, removes it.
     */
    "saarthi/limitArgument": {
      params: ArgumentRuleParams;
      result: Changed;
    };
    /**
     * Starts a project's servers, or one, and compares their tools with its lock file. With `write` it updates that.
     */
    "saarthi/lockTools": {
      params: LockParams;
      result: LockReport;
    };
    /**
     * Gives the package that an entry runs with npx or uvx its latest version, as npm or uv reports it.
     */
    "saarthi/pinVersion": {
      params: ServerParams;
      result: Pinned;
    };
    /**
     * What `newServer` would refuse. Without `scope`, the name must be free in every file.
     */
    "saarthi/checkNewServer": {
      params: NewServerCheckParams;
      result: NameCheck;
    };
    /**
     * Whether `setSecret` takes the name, whether it would replace a value, and which servers read it.
     */
    "saarthi/checkSecretName": {
      params: NameParams;
      result: SecretNameCheck;
    };
    /**
     * The questions of all gateways that have no answer yet, oldest first.
     */
    "saarthi/listQuestions": {
      params: NoParams;
      result: QuestionList;
    };
    /**
     * Passes on the user's answer to a listed question. It fails with `conflict` if another answer came first.
     */
    "saarthi/answerQuestion": {
      params: AnswerParams;
      result: Answered;
    };
    /**
     * Brings the local copy of each [registry](registry.md) up to date, if it is over an hour old or with `force`. It reports progress, and one that is cancelled goes on from there the next time. So does one that has a complete copy to fall back on, and takes more than `seconds`.
     */
    "saarthi/refreshRegistry": {
      params: RefreshRegistryParams;
      result: Copies;
    };
    /**
     * Searches the local copy, and fetches nothing. Without a `query`, the servers that changed last come first.
     */
    "saarthi/searchRegistry": {
      params: SearchRegistryParams;
      result: RegistryResults;
    };
    /**
     * The latest version of a server, by its name in a registry, with the ways to run it and what each asks for.
     */
    "saarthi/registryServer": {
      params: RegistryServerParams;
      result: RegistryPage;
    };
    /**
     * What `addRegistryServer` would write and run. It fetches, writes and starts nothing.
     */
    "saarthi/previewRegistryServer": {
      params: AddRegistryParams;
      result: RegistryPreview;
    };
    /**
     * Adds and trusts a registry's server, pinned to its version. Its secrets go to the vault.
     */
    "saarthi/addRegistryServer": {
      params: AddRegistryParams;
      result: RegistryAdded;
    };
    /**
     * Asks about each server that came from a registry. With `ifDue` it does so at most once a day, and only where the user has browsed or added before.
     */
    "saarthi/checkUpdates": {
      params: CheckUpdatesParams;
      result: UpdateList;
    };
    /**
     * How a server's entry would change for its newer version. Without a `revision`, the registry is asked first.
     */
    "saarthi/previewUpdate": {
      params: PreviewUpdateParams;
      result: UpdatePreview;
    };
    /**
     * Starts the newer version with the entry's secrets and sandbox, lists its tools and ends it. It writes nothing.
     */
    "saarthi/compareUpdate": {
      params: ShownUpdateParams;
      result: ToolComparison;
    };
    /**
     * Writes what `previewUpdate` showed, and trusts it.
     */
    "saarthi/applyUpdate": {
      params: ShownUpdateParams;
      result: RegistryAdded;
    };
    /**
     * A server's [skills](skills.md), without fetching any of their files. `invalid` counts those left out.
     */
    "saarthi/listSkills": {
      params: SkillsParams;
      result: SkillList;
    };
    /**
     * A skill's `SKILL.md`, or with the `revision` that came with that, another `file` of it. One that differs from the server's manifest is refused.
     */
    "saarthi/readSkill": {
      params: ReadSkillParams;
      result: SkillFile;
    };
    /**
     * All tools, denied ones included: at once from what is known or cached, or with `wait` once their servers have connected or failed.
     */
    "saarthi/listTools": {
      params: ListParams;
      result: ToolList;
    };
    /**
     * One tool, if the server has it. Starts the server, unless a call of that tool would be denied.
     */
    "saarthi/describeTool": {
      params: ToolParams;
      result: FoundTool;
    };
    /**
     * Calls a tool, by `server` and `tool` or by `qualifiedName`, and gives the MCP result. `isError` is a result, not an error. A result that breaks the tool's `outputSchema` has a text under `_meta["saarthi/warning"]`. With `check` false, a user's arguments need not fit the tool's schema. `drawsApps` tells the server that its page is drawn.
     */
    "saarthi/callTool": {
      params: CallParams;
      result: {
        [k: string]: unknown;
      };
    };
    /**
     * Replaces a tool's default arguments. Unlike `updateTool`, it refuses a variable that has no value, and a value that does not fit the tool.
     */
    "saarthi/setDefaultArguments": {
      params: DefaultsParams;
      result: Done;
    };
    /**
     * The tools that best fit a query, best first. Denied tools are left out.
     */
    "saarthi/searchTools": {
      params: SearchParams;
      result: ToolList;
    };
    /**
     * How search by meaning is doing, and whether its packages are `installed`. With `wait` it tries again after a failure, and answers once the known tools are indexed or it has failed.
     */
    "saarthi/meaningStatus": {
      params: MeaningParams;
      result: MeaningReport;
    };
    /**
     * Function definitions and instructions, ready for a model. On a cold cache it waits up to 10 s for servers.
     */
    "saarthi/agentContext": {
      params: ProfileParams;
      result: AgentContext;
    };
    /**
     * MCP resources and templates, each with its `server`. A template also has the names of its `variables`.
     */
    "saarthi/listResources": {
      params: ListParams;
      result: ResourceList;
    };
    /**
     * MCP prompts, each with its `server`.
     */
    "saarthi/listPrompts": {
      params: ListParams;
      result: PromptList;
    };
    /**
     * The MCP result of reading a resource. With `variables`, `uri` is a template to fill in.
     */
    "saarthi/readResource": {
      params: ReadParams;
      result: {
        [k: string]: unknown;
      };
    };
    /**
     * Sends `saarthi/didUpdateResource` with the resource and each new state of it, until it is cancelled, and through the server's restarts. It answers at once if the server announces no changes.
     */
    "saarthi/followResource": {
      params: FollowParams;
      result: Done;
    };
    /**
     * The MCP result of filling in a prompt.
     */
    "saarthi/getPrompt": {
      params: PromptParams;
      result: {
        [k: string]: unknown;
      };
    };
    /**
     * The MCP result of completing an argument of a prompt or a resource template.
     */
    "saarthi/complete": {
      params: CompleteParams;
      result: {
        [k: string]: unknown;
      };
    };
    /**
     * The latest tool calls, resource reads and prompts of all front ends, newest first, with secrets masked. `agent` is an agent's id or name, or `user`. `outcome` is an outcome, a decision, or `failed` for all but `ok`.
     */
    "saarthi/history": {
      params: HistoryParams;
      result: CallList;
    };
    /**
     * Forgets all past calls. The audit file stays as it is.
     */
    "saarthi/clearHistory": {
      params: NoParams;
      result: Done;
    };
    /**
     * Sends `saarthi/didSeeTraffic` until it is cancelled: first with the rows that are kept, and then with those that are new or have changed. For the extension rows are kept from the start, and otherwise from the first such request.
     */
    "saarthi/followTraffic": {
      params: NoParams;
      result: Done;
    };
    /**
     * Forgets all rows but the requests that wait for their answer.
     */
    "saarthi/clearTraffic": {
      params: NoParams;
      result: Done;
    };
  };
  ServerRequests: {
    /**
     * Asks the user about an agent's call. `$/cancelRequest` withdraws the question. An error means that there is no answer, and leaves a question with an `id` in the inbox.
     */
    "saarthi/approve": {
      params: ApprovalRequest;
      result: ApprovalAnswer;
    };
    /**
     * Passes on a server's MCP elicitation: a form or a link.
     */
    "saarthi/elicit": {
      params: ElicitRequest;
      result: ElicitResult;
    };
  };
  ServerNotifications: {
    /**
     * Servers, their tools, rules or the settings changed. Bursts are coalesced.
     */
    "saarthi/didChange": {
      params: ChangedServers;
    };
    /**
     * What `listQuestions` gives has changed.
     */
    "saarthi/didChangeQuestions": {
      params: Done;
    };
    /**
     * The HTTP gateway's tools or prompts changed while no client was connected to hear of it.
     */
    "saarthi/didChangeGateway": {
      params: Done;
    };
    /**
     * New lines of a log that is being followed.
     */
    "saarthi/didLog": {
      params: LogText;
    };
    /**
     * A new state of a resource that is being followed.
     */
    "saarthi/didUpdateResource": {
      params: ResourceUpdate;
    };
    /**
     * Rows of traffic that is being followed. Each replaces any earlier one of its `number`.
     */
    "saarthi/didSeeTraffic": {
      params: TrafficRows;
    };
    /**
     * One result of a `runChecks` that is under way.
     */
    "saarthi/didRunCheck": {
      params: CheckNews;
    };
    /**
     * A change to their `watchPaths` has restarted these servers.
     */
    "saarthi/didRestart": {
      params: ChangedServers;
    };
    /**
     * The link of a sign-in, which `window/showDocument` then opens.
     */
    "saarthi/didStartLogin": {
      params: LoginLink;
    };
  };
  InitializationOptions: InitializationOptions;
}
export interface NoParams {}
/**
 * `faults` are what keeps a whole file from being used. `meaning` is absent while search by meaning is off.
 */
export interface ServerList {
  settings: SettingsView;
  servers: Server[];
  faults: FileFault[];
  meaning?: MeaningStatus;
}
/**
 * The settings in force. `project` has those that a project states, which can only make the user's stricter.
 */
export interface SettingsView {
  enabled: boolean;
  mode: "ask" | "auto" | "read-only" | "full";
  serverCreation: boolean;
  allowStdio: boolean;
  profile?: string;
  caFile?: string;
  auditFile?: string;
  registries?: string[];
  searchByMeaning?: boolean;
  searchModel?: string;
  project?: {
    [k: string]: unknown;
  };
}
/**
 * `disabled`, `timeout` and `permission` are the entry's own fields. `tokens` estimates its tools' cost.
 * `hides` is the entry of the same name that would be used without this one. A shared server has `sharedWith`:
 * its other users, while this front end is one too.
 */
export interface Server {
  name: string;
  scope: "global" | "project";
  uri: string;
  range: Range;
  transport: "stdio" | "streamable-http" | "sse";
  state:
    | "disabled"
    | "invalid"
    | "needsSecret"
    | "untrusted"
    | "idle"
    | "starting"
    | "ready"
    | "needsSignIn"
    | "retrying"
    | "failed";
  toolCount: number;
  resourceCount: number;
  promptCount: number;
  tokens: number;
  disabled: boolean;
  trust: "trusted" | "new" | "changed" | "newSecret" | "loosened";
  needsAttention: boolean;
  missingSecrets: string[];
  timeout?: number;
  permission?: "ask" | "allow" | "deny";
  description?: string;
  signIn?: SignInStatus;
  error?: Cause;
  pid?: number;
  protocolVersion?: string;
  hides?: EntryPlace;
  sharedWith?: string[];
  sandbox?: SandboxView;
  fromRegistry?: RegistryNews;
}
export interface Range {
  start: Position;
  end: Position;
}
export interface Position {
  line: number;
  character: number;
}
/**
 * `expiresAt` is given, in seconds since 1970, only for a sign-in that cannot be refreshed.
 */
export interface SignInStatus {
  signedIn: boolean;
  needed: boolean;
  expiresAt?: number;
}
/**
 * `headline` is one line that starts with what tells this cause from others.
 */
export interface Cause {
  code: string;
  message: string;
  headline?: string;
}
export interface EntryPlace {
  scope: "global" | "project";
  uri: string;
  range: Range;
}
/**
 * As the entry has it. `summary` says it in words.
 */
export interface SandboxView {
  read: string[];
  write: string[];
  network: boolean | string[];
  env: string[];
  summary: string;
}
/**
 * `newer` is a later version. `caution` says that the one in use was deprecated or deleted.
 */
export interface RegistryNews {
  name: string;
  version: string;
  newer?: string;
  caution?: string;
}
export interface FileFault {
  uri: string;
  range: Range;
  message: string;
  headline?: string;
}
/**
 * How search by meaning is doing in this process.
 */
export interface MeaningStatus {
  state: "off" | "idle" | "loading" | "indexing" | "on" | "failed";
  message: string;
}
export interface RestartParams {
  server?: string;
}
export interface Done {}
export interface RestartWarning {
  warning?: string;
}
export interface ProcessList {
  processes: SaarthiProcess[];
}
/**
 * `memory` is in bytes: the proportional share on Linux, and the resident size elsewhere.
 */
export interface SaarthiProcess {
  pid: number;
  role: "editor" | "gateway" | "command" | "broker";
  label: string;
  version: string;
  memory: number;
  servers: ServerProcess[];
}
/**
 * `memory` covers its descendants. A shared server without users has `stopsAt`, in seconds since 1970.
 */
export interface ServerProcess {
  name: string;
  pid: number;
  folder: string;
  shared: boolean;
  users: ProcessUser[];
  memory: number;
  stopsAt?: number;
}
export interface ProcessUser {
  pid: number;
  label: string;
}
export interface StoppedServers {
  stopped: StoppedServer[];
}
/**
 * `users` start it again with their next call.
 */
export interface StoppedServer {
  name: string;
  pid: number;
  folder: string;
  users: string[];
}
export interface TestParams {
  server: string;
  scope?: "global" | "project";
  folder?: string;
}
/**
 * `advice` is what makes the server's tools hard for a model to use. `hidden` is the entry that was asked for,
 * if another hides it, so that nothing was tested.
 */
export interface TestReport {
  server: string;
  ok: boolean;
  state:
    | "disabled"
    | "invalid"
    | "needsSecret"
    | "untrusted"
    | "idle"
    | "starting"
    | "ready"
    | "needsSignIn"
    | "retrying"
    | "failed";
  steps: TestStep[];
  toolCount: number;
  advice: string[];
  hidden?: EntryPlace;
  missingSecrets?: string[];
}
export interface TestStep {
  step: "config" | "variables" | "command" | "address" | "tls" | "sign-in" | "handshake" | "tools";
  status: "ok" | "failed" | "skipped";
  message: string;
}
export interface LogParams {
  server: string;
  follow?: boolean;
  trace?: boolean;
}
export interface Text {
  text: string;
}
export interface TaskDirParams {
  taskDir?: string;
}
export interface WorkspaceTrustParams {
  trusted: boolean;
}
export interface GatewayParams {
  search?: boolean;
  leaveAskToClient?: boolean;
}
export interface Endpoint {
  url: string;
  token: string;
}
export interface SnippetParams {
  client?:
    | "claude-code"
    | "codex"
    | "gemini"
    | "opencode"
    | "cursor"
    | "vscode"
    | "claude-desktop"
    | "windsurf"
    | "zed"
    | "cline"
    | "copilot"
    | "goose"
    | "kiro"
    | "other";
  search?: boolean;
  profile?: string;
}
export interface Snippet {
  text: string;
  file: string;
}
/**
 * `folder` chooses among several workspace folders. The default is the first.
 */
export interface FileParams {
  scope: "global" | "project";
  folder?: string;
}
export interface File {
  uri: string;
}
export interface ServerParams {
  server: string;
}
export interface AddParams {
  scope: "global" | "project";
  folder?: string;
  name?: string;
  config?: {
    [k: string]: unknown;
  };
  text?: string;
  commandLine?: string;
  env?: string[];
  url?: string;
  headers?: string[];
  useVault?: boolean;
  values?: {
    [k: string]: string;
  };
  permission?: "ask" | "allow" | "deny";
}
/**
 * `missingSecrets` has, by server, the secrets that the given entry refers to and the vault lacks.
 */
export interface Added {
  added: string[];
  missingSecrets?: {
    [k: string]: string[];
  };
}
/**
 * `fault` says why it cannot be added. `text` is what would be written, and `leftOut` what was not carried over.
 */
export interface AddPreview {
  servers: PreviewedServer[];
  text: string;
  blanks: BlankField[];
  leftOut: string[];
  warnings: string[];
  fault?: string;
}
/**
 * `origin` is its host or package. Values that were typed for one origin are not for another.
 */
export interface PreviewedServer {
  name: string;
  remote: boolean;
  origin: string;
}
/**
 * A value to ask for. `label` is its key in `values`. A secret that is left empty can be set later.
 */
export interface BlankField {
  label: string;
  description: string;
  secret: boolean;
  required: boolean;
}
export interface UpdateParams {
  server: string;
  set: {
    [k: string]: unknown;
  };
}
export interface Changed {
  outcome?: Outcome;
}
/**
 * `text` is plain text that says what now decides. With `outranked`, the change did not do all that it was meant
 * to, and `steps` lead there.
 */
export interface Outcome {
  text: string;
  outranked: boolean;
  steps: (RequestStep | ReviewStep)[];
}
/**
 * A request to send if the user chooses it. Its result has an outcome in turn.
 */
export interface RequestStep {
  label: string;
  method: string;
  params: {
    [k: string]: unknown;
  };
}
/**
 * Something about a server for the user to read first: its trust prompt, or its entry.
 */
export interface ReviewStep {
  label: string;
  review: "trust" | "entry";
  server: string;
}
export interface UpdateToolParams {
  server: string;
  tool: string;
  alwaysAllow?: boolean;
  set?: {
    [k: string]: unknown;
  };
}
/**
 * `wanted` changes nothing. It is what the outcome's steps lead to.
 */
export interface EnableToolParams {
  server: string;
  tool: string;
  wanted?: "ask" | "allow" | "deny";
}
export interface RemoveParams {
  server: string;
  scope?: "global" | "project";
}
export interface SettingsParams {
  set: {
    [k: string]: unknown;
  };
  scope?: "global" | "project";
  folder?: string;
}
export interface AutoApprovalParams {
  on: boolean;
}
/**
 * `onlyTools` has those lists, by profile and server. In `profiles`, such a server has the rule `"*": "deny"`.
 */
export interface Profiles {
  profiles: {
    [k: string]: {
      [k: string]:
        | boolean
        | {
            [k: string]: "ask" | "allow" | "deny";
          };
    };
  };
  active?: string;
  onlyTools?: {
    [k: string]: {
      [k: string]: string[];
    };
  };
}
export interface SaveProfileParams {
  name: string;
  servers: {
    [k: string]:
      | boolean
      | {
          [k: string]: "ask" | "allow" | "deny";
        };
  };
  onlyTools?: {
    [k: string]: string[] | null;
  };
}
export interface NameParams {
  name: string;
}
export interface Checklist {
  servers: ChecklistServer[];
}
/**
 * `laterTools` is true if a tool that the server adds gets in. `rules` says in words what taking the server out of
 * the profile would discard.
 */
export interface ChecklistServer {
  name: string;
  included: boolean;
  laterTools: boolean;
  tools: ChecklistTool[];
  rules?: string;
}
/**
 * `rule` is the profile's own. `note` says why a tick would not make the tool usable.
 */
export interface ChecklistTool {
  name: string;
  included: boolean;
  rule?: "ask" | "allow" | "deny";
  note?: string;
}
export interface ProfileToolsParams {
  name: string;
  servers: {
    [k: string]: ToolTicks;
  };
}
/**
 * `tools` says of each tool that was shown whether it is in the profile, and `laterTools` says it of all others.
 */
export interface ToolTicks {
  tools: {
    [k: string]: boolean;
  };
  laterTools: boolean;
}
/**
 * `wanted` is as for `enableTool`.
 */
export interface AddToProfileParams {
  server: string;
  name: string;
  tool?: string;
  wanted?: "ask" | "allow" | "deny";
}
export interface ProfileRuleParams {
  server: string;
  name: string;
  tool: string;
  permission?: "ask" | "allow" | "deny";
}
export interface ImportParams {
  file?: string;
  scope?: "global" | "project";
  write?: boolean;
  only?: string[];
}
export interface ImportResult {
  sources: ImportSource[];
  added: string[];
}
export interface ImportSource {
  product: string;
  file: string;
  entries: ImportEntry[];
  error?: string;
}
/**
 * `config` has secrets masked. An entry with `skipped` is not written, for that reason. `present` marks one that
 * Saarthi has already, with the same meaning.
 */
export interface ImportEntry {
  id: string;
  name: string;
  scope: "global" | "project";
  notes: string[];
  config?: {
    [k: string]: unknown;
  };
  skipped?: string;
  present?: boolean;
}
export interface NewServerParams {
  name: string;
  scope: "global" | "project";
  folder?: string;
  language?: "python" | "typescript";
  directory?: string;
  secrets?: {
    [k: string]: string | null;
  };
}
/**
 * `text` is all that the user should see. Send `digest` back with the answer, to trust only what was shown.
 * `sandbox` is "offered" where the user may trust it in one, and "chosen" where they have.
 */
export interface TrustPrompt {
  server: string;
  folder: string;
  state: "trusted" | "new" | "changed" | "newSecret" | "loosened";
  text: string;
  digest: string;
  sandbox?: "offered" | "chosen";
}
export interface TrustParams {
  server?: string;
  folder?: string;
  digest?: string;
  sandbox?: boolean;
}
export interface TrustList {
  folders: TrustedFolder[];
}
/**
 * `sandboxed` names the servers that are trusted only in a sandbox.
 */
export interface TrustedFolder {
  folder: string;
  whole: boolean;
  servers: string[];
  sandboxed?: string[];
}
export interface ApprovalList {
  approvals: RememberedAnswer[];
}
/**
 * With `inside`, it holds only for calls whose paths are in that folder.
 */
export interface RememberedAnswer {
  id: string;
  server: string;
  tool: string;
  scope: "session" | "project" | "forever";
  project?: string;
  inside?: string;
}
export interface IdParams {
  id: string;
}
export interface SecretList {
  secrets: string[];
}
export interface SecretParams {
  name: string;
  value: string;
}
export interface ServerOrUrlParams {
  server?: string;
  url?: string;
}
/**
 * `clientSearch` looks for the provider's instructions for getting a client id.
 */
export interface SignInCheck {
  needed: boolean;
  signedIn: boolean;
  summary: string;
  identities: Identity[];
  scopes: ScopeChoice[];
  automatic: string[];
  issuer?: string;
  redirectUri?: string;
  extras?: Extra[];
  clientSearch?: WebSearch;
}
/**
 * `step` is what Saarthi does by itself for this way. It is among `automatic` if the way is recommended.
 */
export interface Identity {
  way: "clientMetadata" | "registration" | "ownClient";
  available: boolean;
  recommended: boolean;
  detail: string;
  step?: string;
}
/**
 * Dropping a scope with `askedByServer` may make tools fail.
 */
export interface ScopeChoice {
  scope: string;
  source: string;
  askedByServer: boolean;
}
/**
 * A part of a sign-in that is on unless `login` names it in `without`. Its `scopes` then go too.
 */
export interface Extra {
  name: "staySignedIn";
  label: string;
  detail: string;
  scopes: string[];
}
export interface WebSearch {
  query: string;
  url: string;
}
export interface LoginParams {
  server: string;
  scopes?: string[];
  without?: "staySignedIn"[];
}
export interface SignInResult {
  scopes: string[];
  warnings: string[];
  expiresAt?: number;
}
export interface FinishLoginParams {
  server: string;
  url: string;
}
export interface LogoutParams {
  server?: string;
  url?: string;
  connection?: string;
}
/**
 * `warnings` say why tokens may still be valid at the provider. Saarthi has deleted its own copy in any case.
 */
export interface SignOutResult {
  wasSignedIn: boolean;
  message: string;
  warnings: string[];
}
export interface ListSignInsParams {
  server?: string;
}
export interface SignInList {
  signIns: SavedSignIn[];
}
export interface SavedSignIn {
  url: string;
  scopes: string[];
  servers: string[];
  connection?: string;
  expiresAt?: number;
}
export interface LinkParams {
  server: string;
  url?: string;
  connection?: string;
}
export interface LinkResult {
  signedIn: boolean;
  message: string;
}
export interface ClientParams {
  server: string;
  clientId?: string;
  clientSecret?: string;
}
export interface ListAgentsParams {
  check?: boolean;
}
export interface AgentList {
  agents: AgentStatus[];
}
/**
 * `scopes` are those that it can be connected in. `servedByEditor` marks the running editor, whose chat gets the
 * gateway from the extension. `problem` says why one of its files cannot be read.
 */
export interface AgentStatus {
  id:
    | "claude-code"
    | "codex"
    | "gemini"
    | "opencode"
    | "cursor"
    | "vscode"
    | "claude-desktop"
    | "windsurf"
    | "zed"
    | "cline"
    | "copilot"
    | "goose"
    | "kiro";
  name: string;
  state: "absent" | "found" | "connected";
  links: AgentLink[];
  scopes: ("global" | "project")[];
  servedByEditor: boolean;
  lastCall?: PastCall;
  problem?: string;
}
/**
 * The gateway's entry in one of an agent's files. `moved` names the servers that were switched off there.
 * With `agentAsks`, an ordinary ask is left to the agent's own prompt.
 */
export interface AgentLink {
  scope: "global" | "project";
  file: string;
  command: string[];
  search: boolean;
  agentAsks: boolean;
  moved: string[];
  profile?: string;
  problem?: string;
}
/**
 * `time` is in ISO 8601 and `duration` in seconds. `defaulted` names the arguments that came from the config.
 * `own` marks a call to one of Saarthi's own tools, which no server lists. `agent` is the id of the agent that called.
 * `inexact` has the path of each value in `arguments` that was masked, shortened or left out. With a `kind`, `tool` is
 * a resource's URI or a prompt's name. `client` is what the caller is known as. `approvedBy` is `user` for the user's
 * own call, `rule` if `rule` allowed it, `leftToAgent` if asking was left to the agent, or else where the user said
 * yes. The `outcome` is `sent` until an answer is recorded.
 */
export interface PastCall {
  time: string;
  origin: "agent" | "user";
  server: string;
  tool: string;
  arguments: {
    [k: string]: unknown;
  };
  defaulted: string[];
  argumentsCut: boolean;
  inexact?: (string | number)[][];
  decision: "allowed" | "approved" | "refused" | "unanswered" | "denied" | "none";
  outcome: string;
  duration: number;
  own?: boolean;
  agent?: string;
  id?: string;
  kind?: "resource" | "prompt";
  client?: string;
  project?: string;
  rule?: string;
  approvedBy?: "user" | "rule" | "editor" | "terminal" | "agentsForm" | "leftToAgent";
}
export interface ConnectParams {
  agents?: (
    | "claude-code"
    | "codex"
    | "gemini"
    | "opencode"
    | "cursor"
    | "vscode"
    | "claude-desktop"
    | "windsurf"
    | "zed"
    | "cline"
    | "copilot"
    | "goose"
    | "kiro"
  )[];
  scope?: "global" | "project";
  write?: boolean;
  only?: string[];
  search?: boolean;
  profile?: string;
  move?: boolean;
  askIn?: "saarthi" | "agent";
}
export interface AgentChanges {
  changes: AgentChange[];
}
/**
 * No `files` means that there is nothing to do. With `error`, nothing more was written for this agent.
 */
export interface AgentChange {
  id: string;
  agent:
    | "claude-code"
    | "codex"
    | "gemini"
    | "opencode"
    | "cursor"
    | "vscode"
    | "claude-desktop"
    | "windsurf"
    | "zed"
    | "cline"
    | "copilot"
    | "goose"
    | "kiro";
  name: string;
  files: FileChange[];
  imports: ImportSource[];
  notes: string[];
  written: boolean;
  error?: string;
}
/**
 * `diff` is a unified diff, with secrets masked.
 */
export interface FileChange {
  file: string;
  diff: string;
}
export interface DisconnectParams {
  agents?: (
    | "claude-code"
    | "codex"
    | "gemini"
    | "opencode"
    | "cursor"
    | "vscode"
    | "claude-desktop"
    | "windsurf"
    | "zed"
    | "cline"
    | "copilot"
    | "goose"
    | "kiro"
  )[];
  scope?: "global" | "project";
  write?: boolean;
  only?: string[];
}
export interface PageParams {
  server: string;
  tool: string;
}
/**
 * Draw `html` in a sandboxed frame without an origin, under the content security `policy`. Each of the `wishes`
 * ends the sentence "The page wants to". With any `warnings`, the user has to agree first. `notes` say what it does
 * not get. `owner` stands for the entry that it came from.
 */
export interface AppPage {
  owner: string;
  html: string;
  policy: string;
  wishes: string[];
  warnings: string[];
  notes: string[];
  border: boolean;
}
export interface PageRequestParams {
  server: string;
  tool: string;
  owner: string;
  method: string;
  params?: {
    [k: string]: unknown;
  };
}
export interface PageLinkParams {
  server: string;
  tool: string;
  owner: string;
  url: string;
}
export interface PageLink {
  url: string;
  question: string;
}
export interface PageFilesParams {
  server: string;
  tool: string;
  owner: string;
  contents: {
    [k: string]: unknown;
  }[];
}
/**
 * Each file is an MCP resource's content.
 */
export interface PageFiles {
  files: {
    [k: string]: unknown;
  }[];
  question: string;
}
export interface CheckList {
  files: SavedCheckFile[];
}
/**
 * With an `error` none of its checks can run. `revision` changes with its text.
 */
export interface SavedCheckFile {
  uri: string;
  scope: "global" | "project";
  revision: string;
  checks: SavedCheck[];
  error?: string;
}
/**
 * `name` is unique in its file. With an `error` it cannot run.
 */
export interface SavedCheck {
  name: string;
  server: string;
  tool: string;
  range: Range;
  error?: string;
}
export interface RunChecksParams {
  file: string;
  names?: string[];
  runId?: string;
}
export interface CheckResults {
  results: CheckResult[];
}
/**
 * `failed` means that the result was not as expected. With `error` there was none to judge, and a check is
 * `skipped` if its server's connection ended earlier in the file. A file's own fault is a result too.
 */
export interface CheckResult {
  name: string;
  server: string;
  status: "passed" | "failed" | "error" | "skipped";
  seconds: number;
  failures: CheckFailure[];
}
/**
 * `range` is what was expected, in the check's file. `expected` and `actual` are for a diff.
 */
export interface CheckFailure {
  message: string;
  range: Range;
  expected?: string;
  actual?: string;
}
export interface SaveCheckParams {
  name?: string;
  server?: string;
  tool?: string;
  arguments?: {
    [k: string]: unknown;
  };
  result?: {
    [k: string]: unknown;
  };
  callId?: string;
}
export interface CheckPlace {
  uri: string;
  range: Range;
}
/**
 * `storage` is the extension's global storage folder, and `workspace` the URI of the window's folder or workspace
 * file. `chat` is the API through which the gateway is offered to the editor's chat, if it is.
 */
export interface EditorInfo {
  uriScheme: string;
  storage: string;
  workspace?: string;
  chat?: "vscode" | "cursor";
}
export interface PathParams {
  write?: boolean;
}
/**
 * `offPath` means that the file is there, but that its folder is not on the PATH.
 */
export interface CommandPlace {
  state: "absent" | "offPath" | "onPath";
  file: string;
  message: string;
}
/**
 * A `server` has listed its tools, the user has lately run a `tool` with success, an `agent` has been connected,
 * and a `rule`, mode or profile is set.
 */
export interface FirstSteps {
  server: boolean;
  tool: boolean;
  agent: boolean;
  rule: boolean;
}
export interface SandboxParams {
  server: string;
  on?: boolean;
  add?: {
    [k: string]: string;
  };
  network?: boolean | string[];
}
export interface ArgumentRuleParams {
  server: string;
  tool: string;
  argument: string;
  rule?: {
    [k: string]: unknown;
  };
}
export interface LockParams {
  folder?: string;
  server?: string;
  write?: boolean;
  digest?: string;
}
/**
 * `changes` lead from the file as it was to the tools as they are, and `text` shows them. `fault` says why the file
 * was not usable, as when there was none. Send `digest` back, to write only what was shown.
 */
export interface LockReport {
  uri: string;
  changes: LockChange[];
  text: string;
  digest: string;
  written: boolean;
  toolCount: number;
  fault?: string;
}
/**
 * Without `tool` it is about a server that has none.
 */
export interface LockChange {
  server: string;
  tool?: string;
  kind: "new" | "changed" | "removed";
  diff: string;
}
export interface Pinned {
  package: string;
}
export interface NewServerCheckParams {
  name: string;
  scope?: "global" | "project";
  folder?: string;
  directory?: string;
  secrets?: string[];
}
/**
 * `fault` says why the name cannot be used.
 */
export interface NameCheck {
  fault?: string;
}
export interface SecretNameCheck {
  fault?: string;
  exists: boolean;
  usedBy: string[];
}
export interface QuestionList {
  questions: Question[];
}
/**
 * It has an `approval` or an `elicitation`. Unless it is `awaited`, its agent has been told that the call did not
 * run. `time` is in ISO 8601.
 */
export interface Question {
  id: string;
  time: string;
  agent: string;
  project: string;
  server: string;
  awaited: boolean;
  approval?: ApprovalRequest;
  elicitation?: ElicitRequest;
}
/**
 * `change` is a diff of a changed tool, and `argumentsText` the arguments laid out for reading. With `offerAuto`, a
 * remembered answer has no effect without `enableAuto`, and `autoNotice` says what that would do. `agent` is a name to
 * show. `id` is given if the question is in the inbox. `caution` is a warning to show with it. With `folder`, the
 * answer may be remembered as `"folder"`: for the calls whose paths are all inside it. With `fromLock`, `change`
 * leads from the project's lock file. With `fromPage`, a tool's page makes the call.
 */
export interface ApprovalRequest {
  server: string;
  tool: string;
  arguments: {
    [k: string]: unknown;
  };
  remember: ("session" | "project" | "forever")[];
  reason: string;
  offerAuto: boolean;
  change?: string;
  argumentsText?: string;
  autoNotice?: string;
  agent?: string;
  project?: string;
  id?: string;
  caution?: string;
  folder?: string;
  fromLock?: boolean;
  fromPage?: boolean;
}
/**
 * A question from the inbox has an `id`, and names the `agent` whose call led to it.
 */
export interface ElicitRequest {
  server: string;
  request: {
    [k: string]: unknown;
  };
  agent?: string;
  project?: string;
  id?: string;
}
export interface AnswerParams {
  id: string;
  answer: ApprovalAnswer | ElicitResult;
}
export interface ApprovalAnswer {
  allow: boolean;
  remember?: ("session" | "project" | "forever") | "folder" | "once" | null;
  reason?: string | null;
  enableAuto?: boolean;
}
/**
 * A field that `content` lacks gets its default, unless the answer is `complete`.
 */
export interface ElicitResult {
  action: "accept" | "decline" | "cancel";
  content?: {
    [k: string]: unknown;
  } | null;
  complete?: boolean;
}
/**
 * `notice` is what the user must still know or do.
 */
export interface Answered {
  notice?: string;
}
export interface RefreshRegistryParams {
  force?: boolean;
  seconds?: number;
}
export interface Copies {
  copies: CopyStatus[];
}
/**
 * The local copy of one registry. `summary` says how large and how old it is, and `fault` why it is no newer.
 */
export interface CopyStatus {
  registry: string;
  count: number;
  summary: string;
  copiedAt?: number;
  fault?: string;
}
export interface SearchRegistryParams {
  query?: string;
  limit?: number;
}
export interface RegistryResults {
  copies: CopyStatus[];
  servers: RegistryServer[];
}
/**
 * All text is the publisher's. `kinds` are its ways to run, and `addedAs` the entries that came from it.
 */
export interface RegistryServer {
  name: string;
  title: string;
  description: string;
  publisher: string;
  version: string;
  deprecated: boolean;
  kinds: string[];
  registry: string;
  addedAs: string[];
}
export interface RegistryServerParams {
  name: string;
}
/**
 * `way` is the one to suggest. Send `revision` back, to add only what was shown.
 */
export interface RegistryPage {
  name: string;
  title: string;
  description: string;
  publisher: string;
  version: string;
  deprecated: boolean;
  kinds: string[];
  registry: string;
  addedAs: string[];
  revision: string;
  suggestedName: string;
  ways: RegistryWay[];
  cautions: string[];
  way?: string;
  repository?: string;
  website?: string;
}
/**
 * A package or an address. `fault` says why Saarthi cannot use it, and `missing` what to install first.
 * `noSandbox` says why it cannot have one.
 */
export interface RegistryWay {
  id: string;
  subject: string;
  fields: RegistryField[];
  fault?: string;
  missing?: string;
  noSandbox?: string;
}
/**
 * A value to ask for, under `key` in `values`. Left empty, it is `default`. A `repeated` one has one on each line.
 * A required secret that is left empty can be set later.
 */
export interface RegistryField {
  key: string;
  description: string;
  required: boolean;
  secret: boolean;
  repeated: boolean;
  choices: string[];
  default: string;
  example: string;
}
/**
 * `server` is the name for its entry, and `way` the id of one of its ways.
 */
export interface AddRegistryParams {
  name: string;
  revision: string;
  way: string;
  server: string;
  scope: "global" | "project";
  folder?: string;
  values?: {
    [k: string]: string;
  };
  sandbox?: boolean;
  permission?: "ask" | "allow" | "deny";
}
/**
 * `runs` is the command line or the address, and `text` the entry. `fault` says why it cannot be added.
 */
export interface RegistryPreview {
  runs: string;
  text: string;
  leftOut: string[];
  warnings: string[];
  unanswered: string[];
  fault?: string;
}
export interface RegistryAdded {
  server: string;
  missingSecrets: string[];
}
export interface CheckUpdatesParams {
  server?: string;
  ifDue?: boolean;
}
export interface UpdateList {
  servers: ServerNews[];
}
/**
 * `fault` says why its registry could not be asked.
 */
export interface ServerNews {
  name: string;
  version: string;
  newer?: string;
  caution?: string;
  server: string;
  fault?: string;
}
export interface PreviewUpdateParams {
  server: string;
  revision?: string;
  values?: {
    [k: string]: string;
  };
}
/**
 * `diff` leads from the entry to the updated one. `fields` are what the new version needs besides.
 * Send `revision` back, to do only what was shown.
 */
export interface UpdatePreview {
  server: string;
  version: string;
  newer: string;
  revision: string;
  diff: string;
  fields: RegistryField[];
  unanswered: string[];
  leftOut: string[];
  warnings: string[];
  fault?: string;
}
export interface ShownUpdateParams {
  server: string;
  revision: string;
  values?: {
    [k: string]: string;
  };
}
export interface ToolComparison {
  summary: string;
  changes: ToolChange[];
}
export interface ToolChange {
  tool: string;
  kind: "new" | "changed" | "removed";
  diff: string;
}
export interface SkillsParams {
  server: string;
  profile?: string;
}
export interface SkillList {
  skills: Skill[];
  invalid: number;
}
export interface Skill {
  uri: string;
  frontmatter: {
    [k: string]: unknown;
  };
  files: string[];
}
export interface ReadSkillParams {
  server: string;
  profile?: string;
  uri: string;
  file?: string;
  revision?: string;
  origin?: "agent" | "user";
}
/**
 * `content` is the item of the MCP result, with `text` or `blob`.
 */
export interface SkillFile {
  content: {
    [k: string]: unknown;
  };
  revision: string;
  files: string[];
}
export interface ListParams {
  profile?: string;
  server?: string;
  wait?: boolean;
}
export interface ToolList {
  tools: Tool[];
}
/**
 * `rule` and `reason` say what decided `permission`. `alwaysAllow` is true if it runs unasked in mode `auto`.
 * `limits` has a sentence for each rule on its arguments, and `defaulted` names those that have a default. `page` is
 * the address of its MCP Apps page.
 */
export interface Tool {
  server: string;
  name: string;
  qualifiedName: string;
  permission: "ask" | "allow" | "deny";
  rule:
    | "disabledTools"
    | "enabledTools"
    | "permission"
    | "toolPermission"
    | "alwaysAllow"
    | "remembered"
    | "profile"
    | "mode"
    | "default"
    | "changed"
    | "unparsedFile"
    | "pendingTrust"
    | "lockFile";
  reason: string;
  alwaysAllow: boolean;
  tokens: number;
  definition: {
    [k: string]: unknown;
  };
  config?: ToolRuleView;
  limits?: string[];
  defaulted?: string[];
  change?: string;
  page?: string;
}
export interface ToolRuleView {
  permission?: "ask" | "allow" | "deny";
  arguments?: {
    [k: string]: unknown;
  };
  scopes?: string[];
  require?: {
    [k: string]: unknown;
  };
}
export interface ToolParams {
  profile?: string;
  server: string;
  tool: string;
}
export interface FoundTool {
  tool?: Tool;
}
export interface CallParams {
  profile?: string;
  server?: string;
  tool?: string;
  qualifiedName?: string;
  arguments?: {
    [k: string]: unknown;
  };
  origin?: "agent" | "user";
  check?: boolean;
  drawsApps?: boolean;
}
export interface DefaultsParams {
  server: string;
  tool: string;
  arguments: {
    [k: string]: unknown;
  };
}
export interface SearchParams {
  profile?: string;
  query: string;
  limit?: number;
}
export interface MeaningParams {
  wait?: boolean;
}
export interface MeaningReport {
  state: "off" | "idle" | "loading" | "indexing" | "on" | "failed";
  message: string;
  installed: boolean;
}
export interface ProfileParams {
  profile?: string;
}
export interface AgentContext {
  instructions: string;
  tools: FunctionDefinition[];
}
export interface FunctionDefinition {
  name: string;
  description: string;
  inputSchema: {
    [k: string]: unknown;
  };
}
export interface ResourceList {
  resources: {
    [k: string]: unknown;
  }[];
  resourceTemplates: {
    [k: string]: unknown;
  }[];
}
export interface PromptList {
  prompts: {
    [k: string]: unknown;
  }[];
}
export interface ReadParams {
  profile?: string;
  server: string;
  uri: string;
  variables?: {
    [k: string]: string;
  };
  origin?: "agent" | "user";
}
export interface FollowParams {
  profile?: string;
  server: string;
  uri: string;
  variables?: {
    [k: string]: string;
  };
}
export interface PromptParams {
  profile?: string;
  server: string;
  prompt: string;
  arguments?: {
    [k: string]: string;
  };
  origin?: "agent" | "user";
}
export interface CompleteParams {
  server: string;
  ref: {
    [k: string]: unknown;
  };
  argument: {
    [k: string]: unknown;
  };
  context?: {
    [k: string]: unknown;
  };
}
export interface HistoryParams {
  server?: string;
  limit?: number;
  agent?: string;
  outcome?: string;
}
export interface CallList {
  calls: PastCall[];
}
export interface ChangedServers {
  servers: string[];
}
export interface LogText {
  server: string;
  text: string;
}
/**
 * `uri` and `variables` are as `followResource` got them. It has the MCP `result` of a read, or its `error`.
 */
export interface ResourceUpdate {
  server: string;
  uri: string;
  variables?: {
    [k: string]: string;
  };
  result?: {
    [k: string]: unknown;
  };
  error?: string;
}
export interface TrafficRows {
  rows: TrafficRow[];
}
/**
 * A request with its `answer`, or a notification. Both are JSON text, or its start. `direction` is from Saarthi's
 * side, `subject` is the tool, prompt, resource or task, and `fault` says why no answer came.
 */
export interface TrafficRow {
  number: number;
  time: string;
  server: string;
  direction: "sent" | "received";
  method: string;
  subject: string;
  outcome: "waiting" | "ok" | "toolError" | "error" | "cancelled" | "unanswered" | "notification";
  message: string;
  answer?: string;
  seconds?: number;
  fault?: string;
}
export interface CheckNews {
  runId: string;
  result: CheckResult;
}
export interface LoginLink {
  server: string;
  url: string;
}
/**
 * `trustProject` trusts project entries for this run only. `workspaceTrusted` is the editor's own verdict.
 * With `inbox` false, the client is not asked other agents' questions.
 */
export interface InitializationOptions {
  taskDir?: string;
  trustProject?: boolean;
  workspaceTrusted?: boolean;
  editor?: EditorInfo;
  inbox?: boolean;
}
