// What a runner asks of the extension to draw a tool's page. It names no server: the extension knows which it is.
import type { AppPage, Json } from "./protocol";

export interface AppRequests {
  readPage(argument: null): AppPage;
  /** The arguments of the latest run. */
  input(argument: null): Json;
  /** Comes when the latest run has ended. */
  outcome(argument: null): { result: Json } | { reason: string };
  forward(request: { owner: string; method: string; params: Json }): Json;
  /** These two say whether the user went along. */
  openLink(request: { owner: string; url: string }): boolean;
  saveFiles(request: { owner: string; contents: Json[] }): boolean;
  log(message: Json): void;
}

export type AppArgument<N extends keyof AppRequests> = Parameters<AppRequests[N]>[0];
export type AppReply<N extends keyof AppRequests> = ReturnType<AppRequests[N]>;
