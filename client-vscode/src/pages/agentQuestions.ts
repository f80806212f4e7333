// Approvals and servers' questions. They are pages, because a dialog takes the keys and cannot be withdrawn.
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Inbox } from "../backend/inbox";
import type { ChatConfirmation } from "../chat/confirmation";
import { asText } from "../common/json";
import type { ApprovalAnswer, ApprovalRequest, ElicitRequest, ElicitResult, Question } from "../common/protocol";
import { openInBrowser } from "../ui/links";
import { inform, OK_BUTTON } from "../ui/messages";
import { Page, type PageOptions } from "./page";

type QuestionPage = Page<"approval"> | Page<"elicitation">;
type Place = Pick<PageOptions<"approval">, "column" | "keepFocus">;
/** Draws a question. The page stays open until `onAnswer` has succeeded. */
type Draw<A> = (place: Place, onAnswer: (answer: A) => Promise<void> | void) => QuestionPage;

// An answer may cover the next question too, which the backend withdraws meanwhile.
const PAUSE_BETWEEN_MS = 400;

/** An editor group that shows nothing, or a new one. "Beside" would cover the file in the next group. */
function outOfTheWay(): Place {
  const groups = vscode.window.tabGroups.all;
  return { column: groups.find((group) => !group.tabs.length)?.viewColumn ?? groups.length + 1, keepFocus: true };
}

/** The user has answered on the page, so the focus is there, and would go with it. */
async function leave(page: QuestionPage): Promise<void> {
  await page.closeTab();
  await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
}

export class AgentQuestions {
  /** Each page, with the id that its question has in the inbox. */
  private readonly open = new Map<QuestionPage, string | undefined>();
  private lastTurn: Promise<unknown> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly backend: Backend,
    private readonly inbox: Inbox,
    private readonly confirmation: ChatConfirmation,
  ) {
    backend.onRequest("saarthi/approve", (data, withdrawn) =>
      this.ask(this.approval(data), data.id, withdrawn, { allow: false }),
    );
    backend.onRequest("saarthi/elicit", (data, withdrawn) =>
      this.ask(this.elicitation(data), data.id, withdrawn, { action: "cancel" }),
    );
  }

  /** How many open pages ask for this window's own calls. */
  get outsideInbox(): number {
    return [...this.open.values()].filter((id) => id === undefined).length;
  }

  /** Gives the focus to a question that is open, if there is one. */
  reveal(id?: string): boolean {
    const page = id === undefined ? [...this.open.keys()][0] : this.pageOf(id);
    page?.reveal();
    return page !== undefined;
  }

  /** For a question that the user has chosen from the inbox. */
  async show({ id, approval, elicitation }: Question): Promise<void> {
    const draw = approval ? this.approval(approval) : elicitation && this.elicitation(elicitation);
    if (this.reveal(id) || !draw) return;
    const page = draw({}, async (answer: ApprovalAnswer | ElicitResult) => {
      const { notice } = await this.backend.request("saarthi/answerQuestion", { id, answer });
      if (notice) inform(notice, OK_BUTTON);
    });
    const listener = this.inbox.onDidChange(() => {
      if (!this.inbox.questions.some((each) => each.id === id)) void page.closeTab();
    });
    await this.track(page, id);
    listener.dispose();
  }

  /** Closing leaves a question of the inbox there. */
  private async ask<A>(draw: Draw<A>, id: string | undefined, withdrawn: vscode.CancellationToken, ifClosed: A) {
    let given: A | undefined;
    const page = await this.inTurn(() => {
      if (withdrawn.isCancellationRequested) return undefined;
      const chosenByUser = id === undefined ? undefined : this.pageOf(id);
      if (chosenByUser) return chosenByUser;
      const drawn = draw(outOfTheWay(), (answer) => void (given ??= answer));
      withdrawn.onCancellationRequested(() => drawn.closeTab());
      void this.track(drawn, id);
      return drawn;
    });
    await page?.closed;
    if (given === undefined && id !== undefined) throw new Error("The user has put this question off.");
    return given ?? ifClosed;
  }

  /** Agents call in parallel, and only one question is to be in sight at a time. */
  private inTurn(open: () => QuestionPage | undefined): Promise<QuestionPage | undefined> {
    const opened = this.lastTurn.then(open);
    this.lastTurn = opened.then(
      (page) => page?.outOfSight.then(() => delay(PAUSE_BETWEEN_MS)),
      () => undefined,
    );
    return opened;
  }

  private approval(asked: ApprovalRequest): Draw<ApprovalAnswer> {
    const { confirmation } = this;
    return (place, onAnswer) => {
      // An answer to an earlier question may have turned on auto-approval since.
      const request = this.inbox.questions.find((each) => each.id === asked.id)?.approval ?? asked;
      // A question that is not in the inbox comes from this window's chat, or from a tool's page.
      const data = { request, chatAdvice: request.id || request.fromPage ? undefined : confirmation.advice };
      const page: Page<"approval"> = new Page(this.context, {
        kind: "approval",
        title: `Allow ${request.tool}?`,
        data,
        ...place,
        actions: {
          async answer(answer) {
            await onAnswer(answer);
            await leave(page);
          },
          async followAdvice(wanted) {
            await (wanted ? confirmation.openControl() : confirmation.dismiss());
            page.update({ chatAdvice: undefined });
          },
        },
      });
      return page;
    };
  }

  private elicitation(data: ElicitRequest): Draw<ElicitResult> {
    return (place, onAnswer) => {
      async function answer(given: ElicitResult): Promise<void> {
        const wantsLink = given.action === "accept" && data.request.mode === "url";
        await onAnswer(!wantsLink || (await openInBrowser(asText(data.request.url))) ? given : { action: "cancel" });
        await leave(page);
      }
      const title = `${data.server} asks`;
      const page = new Page(this.context, { kind: "elicitation", title, data, ...place, actions: { answer } });
      return page;
    };
  }

  private pageOf(id: string): QuestionPage | undefined {
    return [...this.open].find(([, each]) => each === id)?.[0];
  }

  private async track(page: QuestionPage, id: string | undefined): Promise<void> {
    this.open.set(page, id);
    this.changed.fire();
    await page.closed;
    this.open.delete(page);
    this.changed.fire();
  }
}
