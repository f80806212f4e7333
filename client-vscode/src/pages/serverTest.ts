import * as vscode from "vscode";
import type { TestReport } from "../common/protocol";
import type { Services } from "../services";
import { Page } from "./page";

export interface ServerTest {
  firstReport: Promise<TestReport>;
  testAgain(): Promise<TestReport>;
}

/** Tests a server on a page that offers the next step. */
export function showServerTest({ context, backend }: Services, server: string): ServerTest {
  const closing = new vscode.CancellationTokenSource();

  async function test(): Promise<TestReport> {
    page.update({ testing: true });
    try {
      const report = await backend.request("saarthi/testServer", { server }, { cancellation: closing.token });
      page.update({ report });
      return report;
    } finally {
      page.update({ testing: false });
    }
  }

  async function takeStep(command: string): Promise<void> {
    await vscode.commands.executeCommand(`saarthi.${command}`, server);
    if (command === "signIn" || command === "trustServer") await test();
  }

  const page: Page<"test"> = new Page(context, {
    kind: "test",
    title: `Test ${server}`,
    data: { server, testing: true },
    actions: { retry: test, takeStep },
  });
  void page.closed.then(() => closing.cancel());
  return { firstReport: test(), testAgain: test };
}
