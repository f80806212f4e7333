// Questions are pages, because a dialog cannot be closed when the backend withdraws its question.
import * as vscode from "vscode";
import { asText } from "../common/json";
import type { Services } from "../services";
import { openInBrowser } from "../ui/links";
import type { PageActions, PageData } from "../common/pageContract";
import { Page, type PageOptions } from "./page";

type QuestionKind = "approval" | "elicitation" | "review";
type Answer<K extends QuestionKind> = Parameters<PageActions<K>["answer"]>[0];

/** Gives undefined if the page is closed without an answer. */
async function askOnPage<K extends QuestionKind>(
  { context }: Services,
  question: Omit<PageOptions<K>, "actions">,
  withdrawn?: vscode.CancellationToken,
): Promise<Answer<K> | undefined> {
  if (withdrawn?.isCancellationRequested) return undefined;
  let given: Answer<K> | undefined;
  function answer(value: Answer<K>): void {
    given = value;
    page.close();
  }
  const page: Page<K> = new Page(context, { ...question, actions: { answer } } as PageOptions<K>);
  const listener = withdrawn?.onCancellationRequested(() => page.close());
  await page.closed;
  listener?.dispose();
  return given;
}

/** Returns only for a choice other than the first, harmless one. */
export async function review(services: Services, data: PageData<"review">): Promise<string> {
  const choice = await askOnPage(services, { kind: "review", title: data.title, data });
  if (choice === undefined || choice === data.choices[0]) throw new vscode.CancellationError();
  return choice;
}

/** Agents call tools in parallel. One page at a time keeps a new question from landing under the pointer. */
function oneAtATime(): <T>(ask: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (ask) => {
    const turn = last.then(ask, ask);
    last = turn;
    return turn;
  };
}

export function answerQuestions(services: Services): void {
  const { backend } = services;
  const column = vscode.ViewColumn.Beside;
  const inTurn = oneAtATime();

  backend.onRequest("saarthi/approve", async (data, withdrawn) => {
    const answer = await inTurn(() =>
      askOnPage(services, { kind: "approval", title: `Allow ${data.tool}?`, data, column }, withdrawn),
    );
    return answer ?? { allow: false };
  });

  backend.onRequest("saarthi/elicit", async (data, withdrawn) => {
    const answer = await inTurn(() =>
      askOnPage(services, { kind: "elicitation", title: `${data.server} asks`, data, column }, withdrawn),
    );
    if (!answer) return { action: "cancel" };
    const wantsLink = answer.action === "accept" && data.request.mode === "url";
    if (!wantsLink) return answer;
    const opened = await openInBrowser(asText(data.request.url));
    return opened ? answer : { action: "cancel" };
  });
}
