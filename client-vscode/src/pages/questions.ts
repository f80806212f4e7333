import * as vscode from "vscode";
import type { Services } from "../services";
import type { PageData } from "../common/pageContract";
import { Page } from "./page";

/** Returns only for a choice other than the first, harmless one. */
export async function review({ context }: Services, data: PageData<"review">): Promise<string> {
  let chosen: string | undefined;
  function answer(choice: string): void {
    chosen = choice;
    page.close();
  }
  const page = new Page(context, { kind: "review", title: data.title, data, actions: { answer } });
  await page.closed;
  if (chosen === undefined || chosen === data.choices[0]) throw new vscode.CancellationError();
  return chosen;
}
