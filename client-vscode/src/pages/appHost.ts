// Carries the requests of a tool's page to the backend, which decides about each.
import * as vscode from "vscode";
import type { AppArgument, AppReply, AppRequests } from "../common/appRequests";
import { toJson } from "../common/exactJson";
import type { Json } from "../common/protocol";
import { messageOf, oneLine } from "../common/wording";
import type { Services } from "../services";
import { openInBrowser } from "../ui/links";
import { propose } from "../ui/messages";
import { saveToFile } from "../ui/readOnlyFiles";
import { resourcePart } from "./result";

type Handlers = {
  [N in keyof AppRequests]: (
    argument: AppArgument<N>,
    cancellation: vscode.CancellationToken,
  ) => AppReply<N> | Promise<AppReply<N>>;
};

const LONGEST_LOG_LINE = 2000;

export function appHost({ backend, sidebar }: Services, server: string, tool: string) {
  let input: Json = {};
  let outcome: Promise<AppReply<"outcome">> = Promise.resolve({ reason: "The tool has not run." });

  function follow(values: Json, answer: Promise<Json>): void {
    input = values;
    outcome = answer.then(
      (result) => ({ result }),
      (error) => ({ reason: error instanceof vscode.CancellationError ? "The user cancelled it." : messageOf(error) }),
    );
  }

  const requests: Handlers = {
    readPage: (_, cancellation) => backend.request("saarthi/readPage", { server, tool }, { cancellation }),
    input: () => input,
    outcome: () => outcome,
    forward: (request, cancellation) =>
      backend
        .request("saarthi/answerPage", { ...request, server, tool }, { cancellation })
        .finally(() => sidebar.history.refresh()),
    async openLink(request) {
      const { url, question } = await backend.request("saarthi/checkPageLink", { ...request, server, tool });
      return (await propose(question, "Open")) && openInBrowser(url);
    },
    async saveFiles(request, cancellation) {
      const asked = { ...request, server, tool };
      const { files, question } = await backend.request("saarthi/readPageFiles", asked, { cancellation });
      if (!(await propose(question, "Save…"))) return false;
      for (const file of files) if (!(await saveToFile(resourcePart(file).content()))) return false;
      return true;
    },
    log: (message) => backend.log.info(oneLine(`The page of ${tool}: ${toJson(message)}`, LONGEST_LOG_LINE)),
  };
  return { follow, requests };
}
