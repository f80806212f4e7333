import * as vscode from "vscode";
import type { Json, Tool } from "../common/protocol";
import type { Services } from "../services";
import { messageOf } from "../common/wording";
import { Page } from "./page";
import { openBlock } from "./resources";
import { ShownResult } from "./result";

export interface Draft {
  values: Json;
  notice?: string;
}

const openRunners = new Map<string, Page<"runner">>();

/** Each tool has one page. Opening it again keeps what was typed, unless a draft replaces it. */
export function openRunner(services: Services, tool: Tool, draft?: Draft): void {
  const key = JSON.stringify([tool.server, tool.name]);
  const known = openRunners.get(key);
  if (known) {
    const shown = known.data.draft;
    known.update({ tool, draft: draft ? { ...draft, revision: shown.revision + 1 } : shown });
    return known.reveal();
  }
  const page = createRunner(services, tool, draft ?? { values: {} });
  openRunners.set(key, page);
  void page.closed.then(() => openRunners.delete(key));
}

function createRunner(services: Services, tool: Tool, draft: Draft): Page<"runner"> {
  let call: vscode.CancellationTokenSource | undefined;
  let result: ShownResult | undefined;

  async function run(values: Json): Promise<void> {
    if (call) return;
    call = new vscode.CancellationTokenSource();
    page.update({ run: { phase: "running" } });
    const started = performance.now();
    try {
      const answer = await services.backend.request(
        "saarthi/callTool",
        { server: tool.server, tool: tool.name, arguments: values, origin: "user" },
        { cancellation: call.token, onProgress: (progress) => page.update({ run: { ...progress, phase: "running" } }) },
      );
      const seconds = (performance.now() - started) / 1000;
      result = new ShownResult(tool.name, answer);
      page.update({ run: { phase: "done", isError: answer.isError === true, seconds, preview: result.preview } });
    } catch (error) {
      page.update({
        run:
          error instanceof vscode.CancellationError
            ? { phase: "cancelled" }
            : { phase: "failed", message: messageOf(error) },
      });
    } finally {
      call = undefined;
      services.sidebar.history.refresh();
    }
  }

  const page: Page<"runner"> = new Page(services.context, {
    kind: "runner",
    title: `Run ${tool.name}`,
    data: { tool, draft: { ...draft, revision: 0 } },
    actions: {
      run,
      cancel: () => call?.cancel(),
      openBlock: (index) => result && openBlock(services, tool.server, result, index),
      saveBlock: (index) => result?.save(index),
    },
  });
  void page.closed.then(() => call?.cancel());
  return page;
}
