import type { AppArgument, AppReply, AppRequests } from "../../src/common/appRequests";
import { toJson } from "../../src/common/exactJson";
import type { ToPage } from "../../src/common/pageContract";
import { listen, post } from "../extension";

type Reply = Extract<ToPage, { type: "reply" }>;

const waiting = new Map<number, (reply: Reply) => void>();
let lastId = 0;

listen((message) => message.type === "reply" && waiting.get(message.id)?.(message));

/** Asks the extension. A long integer in the reply is rounded, as a frame can be sent only JavaScript's own values. */
export async function request<N extends keyof AppRequests>(
  name: N,
  argument: AppArgument<N>,
  signal: AbortSignal,
): Promise<AppReply<N>> {
  signal.throwIfAborted();
  const id = ++lastId;
  function cancel(): void {
    post({ type: "cancel", id });
    waiting.get(id)?.({ type: "reply", id, error: "Cancelled." });
  }
  post({ type: "request", id, name, argument });
  signal.addEventListener("abort", cancel);
  const { value, error } = await new Promise<Reply>((resolve) => waiting.set(id, resolve));
  signal.removeEventListener("abort", cancel);
  waiting.delete(id);
  if (error !== undefined) throw new Error(error);
  return JSON.parse(toJson(value ?? null)) as AppReply<N>;
}
