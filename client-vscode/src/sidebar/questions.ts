// The inbox, as a view with a badge and as an item in the status bar. Both are there only while it holds something.
import * as vscode from "vscode";
import type { Inbox } from "../backend/inbox";
import type { Question } from "../common/protocol";
import { counted, joined, moment, oneLine } from "../common/wording";
import type { AgentQuestions } from "../pages/agentQuestions";
import { icon, Row, warningIcon } from "./row";
import { RowView } from "./rowView";

export function questionLabels(question: Question): { label: string; description: string } {
  const { approval, server, agent, awaited, time } = question;
  return {
    label: approval?.tool ?? `${server} asks`,
    description: joined([approval && server, agent, !awaited && "stopped waiting", moment(time)]),
  };
}

function questionRow(question: Question): Row {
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

export function showInbox(inbox: Inbox, pages: AgentQuestions): vscode.Disposable {
  const rows = new RowView("saarthi.questions", () => inbox.questions.map(questionRow));
  const item = vscode.window.createStatusBarItem("questions", vscode.StatusBarAlignment.Right);
  item.name = "Saarthi MCP Questions";
  item.command = "saarthi.answerQuestion";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");

  function draw(): void {
    const { length } = inbox.questions;
    const tooltip = `${counted(length, "question")} from agents`;
    void vscode.commands.executeCommand("setContext", "saarthi.asked", length > 0);
    rows.view.badge = { value: length, tooltip };
    rows.refresh();
    const all = length + pages.outsideInbox;
    item.text = `$(question) ${counted(all, "question")}`;
    item.tooltip = "Saarthi MCP: click to answer";
    if (all) item.show();
    else item.hide();
  }

  return vscode.Disposable.from(rows.view, item, inbox.onDidChange(draw), pages.onDidChange(draw));
}
