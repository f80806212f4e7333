// What the extension and its webview pages say to each other. Both sides compile against this file.
import type { AddingPages } from "./addingPages";
import type { ConnectionPages } from "./connectionPages";
import type {
  AgentChange,
  ApprovalAnswer,
  ApprovalRequest,
  ConnectParams,
  ElicitRequest,
  ElicitResult,
  Json,
  PastCall,
  Tool,
} from "./protocol";
import type { RegistryPages } from "./registryPages";
import type { TrafficPages } from "./trafficPage";

/** One part of a result, small enough to draw. The extension keeps the whole of it under the same index. */
export type Block = { caption: string } & (
  | { kind: "text"; text: string; hiddenCharacters: number }
  | { kind: "image" | "audio"; source: string }
  | { kind: "link"; uri: string; description: string }
  | { kind: "file"; size: number }
);

export interface ResultPreview {
  blocks: Block[];
  hiddenBlocks: number;
}

/** An index names a block, and null the whole result as JSON. */
export interface ResultActions {
  openBlock(index: number | null): void;
  saveBlock(index: number | null): void;
  openLink(address: string): void;
}

export interface RunActions extends ResultActions {
  run(values: Json): void;
  cancel(): void;
}

/** `count` takes the place of `percentage` if the server gives no total. */
export interface Progress {
  message?: string;
  percentage?: number;
  count?: number;
}

export type RunState =
  | ({ phase: "running" } & Progress)
  | { phase: "done"; isError: boolean; seconds: number; preview: ResultPreview; warning?: string }
  | { phase: "failed"; message: string }
  | { phase: "cancelled" };

export type ConnectOptions = Pick<ConnectParams, "scope" | "search" | "profile" | "move" | "askIn">;

export interface Pages extends AddingPages, ConnectionPages, RegistryPages, TrafficPages {
  agents: {
    /** `changes` is the preview for `options`. Without `choices`, those are fixed. `hasProfile`: an entry has one. */
    data: {
      title: string;
      verb: "Connect" | "Disconnect";
      options: ConnectOptions;
      choices?: { project?: string; profiles: string[]; hasProfile: boolean };
      changes: AgentChange[];
      problems: string[];
      notice?: string;
    };
    actions: { preview(options: ConnectOptions): void; write(ids: string[]): void };
  };
  runner: {
    /** The form starts with the arguments of `past`. `runs` counts the calls that were made. */
    data: { tool: Tool; past?: PastCall; run?: RunState; runs: number };
    actions: RunActions & { saveCheck(): void };
  };
  defaults: { data: { tool: Tool }; actions: { save(values: Json): void } };
  prompt: {
    /** `prompt` is the server's definition, and `suggested` its completions for one argument. */
    data: { prompt: Json; suggested?: { name: string; values: string[] }; run?: RunState };
    actions: RunActions & { suggest(typing: { name: string; values: Json }): void };
  };
  review: {
    /** The first choice is the harmless one. */
    data: { title: string; lead: string; text: string; choices: string[]; footnote?: string };
    actions: { answer(choice: string): void };
  };
  approval: {
    /** `chatAdvice` says how to stop the chat from asking too. */
    data: { request: ApprovalRequest; chatAdvice?: string };
    actions: { answer(answer: ApprovalAnswer): void; followAdvice(wanted: boolean): void };
  };
  elicitation: { data: ElicitRequest; actions: { answer(answer: ElicitResult): void } };
}

export type PageKind = keyof Pages;
export type PageData<K extends PageKind> = Pages[K]["data"];
export type PageActions<K extends PageKind> = Pages[K]["actions"];

// Both travel as text, as VS Code's own encoding would round long integers.
export type ToPage =
  | { type: "show"; kind: PageKind; data: unknown }
  | { type: "failure"; message: string }
  | { type: "settled"; name: string }
  | { type: "reply"; id: number; value?: unknown; error?: string };
export type FromPage =
  | { type: "loaded" }
  | { type: "action"; name: string; argument: unknown }
  | { type: "request"; id: number; name: string; argument: unknown }
  | { type: "cancel"; id: number };
