import type { AddParams } from "../common/protocol";
import { showServerTest } from "../pages/serverTest";
import { showSignIn } from "../pages/signIn";
import type { Services } from "../services";
import { askForSecret } from "./secrets";

/** An entry that was just written. Another of its name may hide it. */
interface NewEntry {
  server: string;
  scope?: AddParams["scope"];
  missingSecrets: string[];
}

/** Asks for what a new entry still lacks, and tests it. */
export async function finishSetUp(services: Services, entry: NewEntry): Promise<void> {
  const { server, scope, missingSecrets } = entry;
  for (const secret of missingSecrets) await askForSecret(services, secret);
  const test = showServerTest(services, server, scope);
  const { state } = await test.firstReport;
  if (state !== "needsSignIn") return;
  const signedIn = await showSignIn(services, { server });
  if (signedIn) await test.testAgain();
}
