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
  Tool,
} from "./protocol";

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
}

export type RunState =
  | { phase: "running"; message?: string; percentage?: number }
  | { phase: "done"; isError: boolean; seconds: number; preview: ResultPreview }
  | { phase: "failed"; message: string }
  | { phase: "cancelled" };

export type ConnectOptions = Pick<ConnectParams, "scope" | "search" | "profile" | "move" | "askIn">;

export interface Pages extends AddingPages, ConnectionPages {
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
    data: { tool: Tool; draft: { values: Json; notice?: string; revision: number }; run?: RunState };
    actions: ResultActions & { run(values: Json): void; cancel(): void };
  };
  defaults: { data: { tool: Tool }; actions: { save(values: Json): void } };
  prompt: { data: { title: string; description: string; preview: ResultPreview }; actions: ResultActions };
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

export type ToPage =
  { type: "show"; kind: PageKind; data: unknown } | { type: "failure"; message: string } | { type: "settled" };
export type FromPage = { type: "loaded" } | { type: "action"; name: string; argument: unknown };
