import * as vscode from "vscode";
import type { RequestOptions } from "../backend/backend";
import { asObject, asText } from "../common/json";
import type { RunState } from "../common/pageContract";
import type { Json } from "../common/protocol";
import { messageOf } from "../common/wording";
import type { Services } from "../services";
import { openInBrowser } from "../ui/links";
import { offerNextStep } from "../ui/messages";
import { openBlock } from "./resources";
import { ShownResult } from "./result";

interface Runnable {
  server: string;
  name: string;
  send: (values: Json, options: RequestOptions) => Promise<Json>;
  show: (state: RunState) => void;
}

/** The actions of a page that sends one request at a time, and shows its result. */
export function runActions(services: Services, { server, name, send, show }: Runnable) {
  let call: vscode.CancellationTokenSource | undefined;
  let result: ShownResult | undefined;

  async function run(values: Json): Promise<void> {
    if (call) return;
    call = new vscode.CancellationTokenSource();
    show({ phase: "running" });
    const started = performance.now();
    try {
      const answer = await send(values, {
        cancellation: call.token,
        onProgress: (progress) => show({ ...progress, phase: "running" }),
      });
      const seconds = (performance.now() - started) / 1000;
      result = new ShownResult(name, answer);
      const warning = asText(asObject(answer._meta)["saarthi/warning"]) || undefined;
      show({ phase: "done", isError: answer.isError === true, seconds, preview: result.preview, warning });
    } catch (error) {
      const cancelled = error instanceof vscode.CancellationError;
      show(cancelled ? { phase: "cancelled" } : { phase: "failed", message: messageOf(error) });
      offerNextStep(error);
    } finally {
      call = undefined;
    }
  }

  return {
    run,
    cancel: () => call?.cancel(),
    openBlock: (index: number | null) => result && openBlock(services, server, result, index),
    saveBlock: (index: number | null) => result?.save(index),
    openLink: openInBrowser,
  };
}
