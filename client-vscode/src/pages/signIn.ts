import * as vscode from "vscode";
import type { ServerOrUrlParams } from "../common/protocol";
import type { Services } from "../services";
import { openInBrowser } from "../ui/links";
import { inform, withProgress } from "../ui/messages";
import { expiry, joined } from "../common/wording";
import type { SignInRequest } from "../common/connectionPages";
import { Page } from "./page";

const openPages = new Map<string, Page<"signIn">>();

/** The page shows the link too, for when no browser opens. */
export function followSignInLinks({ backend }: Services): void {
  backend.onNotification("saarthi/didStartLogin", ({ server, url }) => openPages.get(server)?.update({ link: url }));
}

/** Shows how a server signs people in and, for an entry, leads through it. Gives true once the user has signed in. */
export async function showSignIn({ context, backend }: Services, target: ServerOrUrlParams): Promise<boolean> {
  const subject = target.server ?? target.url ?? "";
  const check = await withProgress(`Checking the sign-in of ${subject}`, (cancellation) =>
    backend.request("saarthi/checkSignIn", target, { cancellation }),
  );
  let attempt: vscode.CancellationTokenSource | undefined;
  let signedIn = false;

  async function signIn({ scopes, without, client }: SignInRequest): Promise<void> {
    const server = subject;
    attempt = new vscode.CancellationTokenSource();
    page.update({ waiting: true, link: undefined });
    try {
      if (client)
        await backend.request("saarthi/setOauthClient", { server, clientId: client.id, clientSecret: client.secret });
      const result = await backend.request(
        "saarthi/login",
        { server, scopes, without },
        { cancellation: attempt.token },
      );
      const expires = result.expiresAt !== undefined && `The sign-in ${expiry(result.expiresAt)}.`;
      inform(joined([`Signed in to ${server}.`, expires, ...result.warnings], " "));
      signedIn = true;
      page.close();
    } finally {
      page.update({ waiting: false });
    }
  }

  openPages.get(subject)?.close();
  const page: Page<"signIn"> = new Page(context, {
    kind: "signIn",
    title: `Sign in to ${subject}`,
    data: { subject, server: target.server, check, waiting: false },
    actions: {
      signIn,
      finish: (url) => backend.request("saarthi/finishLogin", { server: subject, url }),
      cancel: () => attempt?.cancel(),
      copy: (text) => vscode.env.clipboard.writeText(text),
      search: () => check.clientSearch && openInBrowser(check.clientSearch.url),
    },
  });
  openPages.set(subject, page);
  await page.closed;
  if (openPages.get(subject) === page) openPages.delete(subject);
  if (!signedIn) attempt?.cancel();
  return signedIn;
}
