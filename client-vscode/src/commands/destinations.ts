// The config files that a new entry can go to.
import * as vscode from "vscode";
import type { Destination } from "../common/addingPages";
import { pick } from "../ui/pickers";

export function projectDestinations(): Destination[] {
  const folders = vscode.workspace.workspaceFolders?.filter((folder) => folder.uri.scheme === "file") ?? [];
  return folders.map((folder) => ({ label: `Project: ${folder.name}`, scope: "project", folder: folder.uri.fsPath }));
}

export function allDestinations(): Destination[] {
  return [{ label: "Global: all projects", scope: "global" }, ...projectDestinations()];
}

export async function chooseDestination(
  title: string,
  destinations: Destination[],
): Promise<Omit<Destination, "label">> {
  const only = destinations.length === 1 ? destinations[0] : undefined;
  const choices = destinations.map((value) => ({ value, label: value.label }));
  const { scope, folder } = only ?? (await pick(title, choices, "Open a folder first."));
  return { scope, folder };
}
