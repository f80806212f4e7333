import * as vscode from "vscode";
import type { TestPageStep } from "../common/connectionPages";
import type { Params, TestReport } from "../common/protocol";
import type { Services } from "../services";
import { openFile } from "../ui/files";
import { Page } from "./page";

type TestParams = Params<"saarthi/testServer">;

export interface ServerTest {
  firstReport: Promise<TestReport>;
  testAgain(): Promise<TestReport>;
}

const CHANGING_STEPS: TestPageStep[] = ["signIn", "trustServer", "setSecret", "restartServer"];

/** Tests a server on a page that offers the next step. With `scope` and `folder`, no other file's entry is tested. */
export function showServerTest(
  { context, backend }: Services,
  server: string,
  scope?: TestParams["scope"],
  folder?: TestParams["folder"],
): ServerTest {
  async function test(): Promise<TestReport> {
    page.update({ testing: true, report: undefined });
    try {
      const params = { server, scope, folder };
      const report = await backend.request("saarthi/testServer", params, { cancellation: page.closing });
      page.update({ report });
      return report;
    } finally {
      page.update({ testing: false });
    }
  }

  async function takeStep(step: TestPageStep): Promise<void> {
    const subjects = step === "setSecret" ? (page.data.report?.missingSecrets ?? []) : [server];
    for (const subject of subjects) await vscode.commands.executeCommand(`saarthi.${step}`, subject);
    if (CHANGING_STEPS.includes(step)) await test();
  }

  async function goToHidden(): Promise<void> {
    const hidden = page.data.report?.hidden;
    if (hidden) await openFile(hidden.uri, hidden.range.start);
  }

  const page: Page<"test"> = new Page(context, {
    kind: "test",
    title: `Test ${server}`,
    data: { server, testing: true },
    actions: { retry: test, takeStep, goToHidden },
  });
  return { firstReport: test(), testAgain: test };
}
