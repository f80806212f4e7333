// The inbox, as rows and as a count in the status bar. A view that came and went would reset the sizes of the others.
import * as vscode from "vscode";
import type { Inbox } from "../backend/inbox";
import type { Question } from "../common/protocol";
import { counted, joined, moment, oneLine } from "../common/wording";
import type { AgentQuestions } from "../pages/agentQuestions";
import { icon, Row, warningIcon } from "./row";

export function questionLabels(question: Question): { label: string; description: string } {
  const { approval, server, agent, awaited, time } = question;
  return {
    label: approval?.tool ?? `${server} asks`,
    description: joined([approval && server, agent, !awaited && "stopped waiting", moment(time)]),
  };
}

export function questionRow(question: Question): Row {
  return new Row({
    id: question.id,
    question,
    ...questionLabels(question),
    tooltip: joined(
      [`${question.agent}, in ${question.project}`, oneLine(question.approval?.argumentsText ?? "", 600)],
      "\n",
    ),
    icon: question.awaited ? warningIcon("question") : icon("history"),
    click: "saarthi.answerQuestion",
  });
}

/** It is there only while a question waits, in the inbox or on a page. */
export function createQuestionCount(inbox: Inbox, pages: AgentQuestions): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("questions", vscode.StatusBarAlignment.Right);
  item.name = "Saarthi MCP Questions";
  item.tooltip = "Saarthi MCP: click to answer";
  item.command = "saarthi.answerQuestion";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");

  function draw(): void {
    const count = inbox.questions.length + pages.outsideInbox;
    item.text = `$(question) ${counted(count, "question")}`;
    if (count) item.show();
    else item.hide();
  }

  return vscode.Disposable.from(item, inbox.onDidChange(draw), pages.onDidChange(draw));
}
