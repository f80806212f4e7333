import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import type { Server } from "../common/protocol";
import { counted, expiry, joined, oneLine, STATE_NAMES, tokenCost } from "../common/wording";
import { openingCommand } from "../ui/files";
import { catalogGroups } from "./catalogRows";
import { ERROR_ICON, icon, Row, rowId, type RowOptions, warningIcon } from "./row";

const STATE_ICONS: Record<Server["state"], vscode.ThemeIcon> = {
  disabled: icon("circle-slash", "disabledForeground"),
  invalid: ERROR_ICON,
  needsSecret: warningIcon("key"),
  untrusted: warningIcon("workspace-untrusted"),
  idle: icon("circle-large-outline"),
  starting: icon("loading~spin"),
  ready: icon("pass-filled", "testing.iconPassed"),
  needsSignIn: warningIcon("account"),
  retrying: warningIcon("sync"),
  failed: ERROR_ICON,
};

/** States that do not say what is wrong. The cause goes first, as a narrow sidebar shows little else. */
const UNEXPLAINED: Server["state"][] = ["invalid", "retrying", "failed", "ready"];
const HIDES = { global: "hides global", project: "hides another folder's" };
const HIDES_NOTES = { global: "Hides the global entry", project: "Hides another folder's entry" };

export function serverRow(backend: Backend, server: Server): Row {
  const { name, state, signIn, error, hides } = server;
  const children = [...noteRows(server), ...catalogGroups(backend, server)];
  const waitsForVault = state === "needsSecret" && !server.missingSecrets.length;
  const cause = (UNEXPLAINED.includes(state) || waitsForVault) && error?.headline;
  const facts = joined([
    STATE_NAMES[state],
    server.fromRegistry?.caution && "withdrawn",
    server.fromRegistry?.newer && "update available",
    server.sandbox && "sandbox",
    sharing(server),
    hides ? HIDES[hides.scope] : server.scope,
    server.toolCount > 0 && tokenCost(server.tokens),
  ]);
  return new Row({
    // A cause leaves no room for what the entry hides. VS Code opens a row to show its notes only if the row is new.
    id: cause && hides ? rowId("hiding", name) : rowId("server", name),
    server,
    label: name,
    description: joined([cause, facts]),
    spoken: joined([facts, cause]),
    tooltip: serverTooltip(server),
    icon: STATE_ICONS[state],
    flags: [
      "server",
      server.disabled ? "disabled" : "enabled",
      server.trust !== "trusted" && "trustable",
      server.missingSecrets.length > 0 && "needsSecret",
      server.fromRegistry && "fromRegistry",
      signIn && "remote",
      server.transport === "stdio" && "local",
      signIn?.needed && "needsSignIn",
      signIn?.signedIn && "signedIn",
    ],
    children: children.length ? () => children : undefined,
    expanded: server.needsAttention,
  });
}

function sharing({ sharedWith }: Server): string | undefined {
  return sharedWith && (sharedWith.length ? `shared with ${counted(sharedWith.length, "other")}` : "shared");
}

export function lastKnownRow(server: Server): Row {
  const description = joined([`was ${STATE_NAMES[server.state]}`, server.scope]);
  return new Row({
    id: rowId("last", server.name),
    label: server.name,
    description,
    icon: icon("history", "disabledForeground"),
  });
}

function serverTooltip(server: Server): string {
  const lines = [
    server.description,
    joined([
      server.transport,
      server.protocolVersion && `protocol ${server.protocolVersion}`,
      server.pid !== undefined && `process ${server.pid}`,
    ]),
    joined([
      counted(server.toolCount, "tool"),
      counted(server.resourceCount, "resource"),
      counted(server.promptCount, "prompt"),
    ]),
    joined([
      server.permission && `permission: ${server.permission}`,
      server.timeout !== undefined && `timeout: ${server.timeout} s`,
    ]),
    server.sharedWith && (server.sharedWith.length ? `Shared with ${server.sharedWith.join(", ")}` : "Shared"),
    server.sandbox && `In a sandbox: it ${server.sandbox.summary}.`,
    server.fromRegistry && `From the registry: ${server.fromRegistry.name} ${server.fromRegistry.version}`,
    server.signIn?.signedIn && "Signed in",
    server.hides && `It hides the entry of this name in ${vscode.Uri.parse(server.hides.uri).fsPath}.`,
    server.error?.message,
  ];
  return joined(lines, "\n");
}

/** What the user should know about a server. A click takes the next step. */
function noteRows(server: Server): Row[] {
  const note = (kind: string, text: string, click: RowOptions["click"], label = text) =>
    new Row({
      id: rowId(kind, server.name),
      server,
      label: oneLine(label),
      tooltip: text,
      icon: icon("arrow-small-right"),
      click,
    });
  const rows = server.error ? [note("cause", server.error.message, nextStep(server), server.error.headline)] : [];
  if (!server.error && server.trust !== "trusted" && !server.disabled) {
    rows.push(note("change", "A change to its entry waits for your review.", "saarthi.trustServer"));
  }
  if (server.error && server.hides) {
    const { scope, uri, range } = server.hides;
    rows.push(note("hides", HIDES_NOTES[scope], openingCommand(uri, range.start)));
  }
  const { caution, newer } = server.fromRegistry ?? {};
  if (caution) rows.push(note("caution", caution, "saarthi.goToEntry"));
  if (newer) rows.push(note("newer", `Update to ${newer}…`, "saarthi.updateServer"));
  for (const [place, user] of (server.sharedWith ?? []).entries()) {
    rows.push(note(`user${place}`, `Also used by ${user}`, undefined));
  }
  if (server.signIn?.signedIn && server.signIn.expiresAt) {
    rows.push(note("expiry", `Sign-in ${expiry(server.signIn.expiresAt)}`, "saarthi.signIn"));
  }
  return rows;
}

function nextStep(server: Server): string {
  if (server.error?.code === "restricted-workspace") return "workbench.trust.manage";
  if (server.state === "untrusted") return "saarthi.trustServer";
  if (server.signIn?.needed) return "saarthi.signIn";
  if (server.state === "needsSecret" && server.missingSecrets.length) return "saarthi.setSecret";
  return server.error?.code === "start-failed" ? "saarthi.testServer" : "saarthi.goToEntry";
}
