import * as vscode from "vscode";
import type { AgentLink, AgentStatus } from "../common/protocol";
import { joined, moment, oneLine } from "../common/wording";
import { openingCommand } from "../ui/files";
import { ERROR_ICON, icon, Row, rowId } from "./row";

const SCOPE_NAMES: Record<AgentLink["scope"], string> = { global: "All projects", project: "This project" };

export function agentState({ state, servedByEditor }: AgentStatus): string {
  if (servedByEditor) return "connected by the extension";
  return { absent: "not found", found: "not connected", connected: "connected" }[state];
}

export function isPresent(agent: AgentStatus): boolean {
  return agent.state !== "absent" || agent.servedByEditor;
}

export function problemsOf(agent: AgentStatus): string[] {
  return [...new Set([agent, ...agent.links].flatMap((each) => each.problem ?? []))];
}

export function agentRows(agents: AgentStatus[]): Row[] {
  const absent = agents.filter((agent) => !isPresent(agent));
  const rows = agents.filter(isPresent).map(agentRow);
  if (!absent.length) return rows;
  const children = () => absent.map(agentRow);
  return [...rows, new Row({ id: "absent", label: "Not found", description: `${absent.length}`, children })];
}

function agentRow(agent: AgentStatus): Row {
  const { id, name, links, lastCall, servedByEditor } = agent;
  const problems = problemsOf(agent);
  const works = links.length > 0 || servedByEditor;
  const stateIcon = works ? icon("pass-filled", "testing.iconPassed") : icon("circle-large");
  const details = [...problems.map((problem) => problemRow(agent, problem)), ...links.map((link) => linkRow(id, link))];
  if (servedByEditor && id === "vscode") details.push(confirmationRow());
  const called = lastCall && `last call ${moment(lastCall.time)}`;
  return new Row({
    // VS Code applies `expanded` only to a row that it has not seen.
    id: rowId(id, problems.length > 0),
    agent,
    label: name,
    description: joined([isPresent(agent) && agentState(agent), problems.length > 0 && "has a problem", called]),
    tooltip: joined(
      [name, ...problems, lastCall && `Last call: ${lastCall.tool} of ${lastCall.server}, ${moment(lastCall.time)}`],
      "\n",
    ),
    icon: problems.length ? ERROR_ICON : stateIcon,
    flags: [(!servedByEditor || links.length > 0) && "agent", links.length > 0 && "connected"],
    click: works || problems.length ? undefined : "saarthi.connectAgent",
    children: details.length ? () => details : undefined,
    expanded: problems.length > 0,
  });
}

function problemRow(agent: AgentStatus, problem: string): Row {
  return new Row({
    id: rowId(agent.id, "problem", problem),
    agent,
    label: oneLine(problem),
    tooltip: problem,
    click: "saarthi.connectAgent",
  });
}

function confirmationRow(): Row {
  return new Row({
    id: "confirmation",
    label: "Asked twice?",
    description: "lift VS Code's own confirmation",
    icon: icon("question"),
    click: "saarthi.liftChatConfirmation",
  });
}

function linkRow(agent: string, { scope, file, command, search, agentAsks, profile, moved }: AgentLink): Row {
  return new Row({
    id: rowId(agent, file),
    label: SCOPE_NAMES[scope],
    description: joined([
      search && "tool search",
      agentAsks && "its own prompt asks",
      profile && `profile ${profile}`,
      file,
    ]),
    tooltip: joined([file, command.join(" "), moved.length > 0 && `Moved to Saarthi: ${moved.join(", ")}`], "\n"),
    icon: icon("go-to-file"),
    click: openingCommand(vscode.Uri.file(file).toString()),
  });
}
