import * as vscode from "vscode";

/** Only web addresses: any other scheme would hand a server's text to an application on this machine. */
export async function openInBrowser(address: string): Promise<boolean> {
  if (!/^https?:\/\//i.test(address)) throw new Error("Saarthi opens only http and https addresses.");
  // openExternal also takes a string, and opens it as it is. A Uri would decode the escapes in its query.
  return vscode.env.openExternal(address as unknown as vscode.Uri);
}
