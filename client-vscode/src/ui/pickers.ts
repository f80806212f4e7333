// Quick picks and input boxes. Each throws CancellationError when it is dismissed, which ends the command quietly.
// They stay open when they lose the focus, because a page can open and take it at any moment.
import * as vscode from "vscode";
import { oneLine } from "../common/wording";
import { inert } from "./inert";

export interface Choice<T> {
  value: T;
  label: string;
  description?: string;
  detail?: string;
  picked?: boolean;
}

type Item<T> = vscode.QuickPickItem & { value: T };

const TYPING_PAUSE_MS = 150;
const PICKER_OPTIONS = { matchOnDescription: true, matchOnDetail: true, ignoreFocusOut: true };

function toItem<T>(choice: Choice<T>): Item<T> {
  const shown = (text: string | undefined) => (text ? inert(oneLine(text)) : undefined);
  return {
    ...choice,
    label: inert(choice.label),
    description: shown(choice.description),
    detail: shown(choice.detail),
  };
}

function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export function markCurrent<T>(choices: Choice<T>[], current: T): Choice<T>[] {
  return choices.map((choice) => (choice.value === current ? { ...choice, description: "current" } : choice));
}

export async function pick<T>(
  title: string,
  choices: Choice<T>[],
  whenEmpty = "There is nothing to choose from.",
): Promise<T> {
  const placeHolder = choices.length ? "" : whenEmpty;
  const options = { ...PICKER_OPTIONS, title: inert(title), placeHolder };
  return answered(await vscode.window.showQuickPick(choices.map(toItem), options)).value;
}

export async function pickMany<T>(title: string, choices: Choice<T>[]): Promise<T[]> {
  const options = { ...PICKER_OPTIONS, title: inert(title), canPickMany: true } as const;
  return answered(await vscode.window.showQuickPick(choices.map(toItem), options)).map((item) => item.value);
}

interface AskOptions {
  value?: string;
  password?: boolean;
  optional?: boolean;
  /** Says what is wrong with the typed text, if anything. */
  validate?: (value: string) => Promise<string | undefined>;
}

export async function ask(
  title: string,
  prompt: string,
  { optional, validate, ...options }: AskOptions = {},
): Promise<string> {
  async function validateInput(value: string): Promise<string | undefined> {
    if (!value.trim()) return optional ? undefined : "Type a value, or press Escape.";
    const fault = await validate?.(value);
    return fault && inert(fault);
  }
  const texts = { title: inert(title), prompt: inert(prompt) };
  return answered(await vscode.window.showInputBox({ ...options, ...texts, validateInput, ignoreFocusOut: true }));
}

/**
 * A picker that adds suggestions below its choices whenever the user pauses in typing.
 *
 * `listed` is a fixed list, which VS Code filters, or a function that gives the choices for the typed text. Suggestions
 * are shown whether or not they match the text. They go last, because VS Code reports a choice by its index.
 */
export function pickAsYouType<T>(
  title: string,
  placeholder: string,
  listed: Choice<T>[] | ((typed: string) => Choice<T>[]),
  suggest: (typed: string) => Promise<Choice<T>[]>,
): Promise<T> {
  const picker = vscode.window.createQuickPick<Item<T>>();
  Object.assign(picker, { ...PICKER_OPTIONS, title: inert(title), placeholder: oneLine(placeholder) });
  const unfiltered = (choice: Choice<T>): Item<T> => ({ ...toItem(choice), alwaysShow: true });
  let items = Array.isArray(listed) ? listed.map(toItem) : [];
  let pause: NodeJS.Timeout | undefined;
  picker.items = items;

  function update(typed: string): void {
    if (!Array.isArray(listed)) {
      items = listed(typed).map(unfiltered);
      picker.items = items;
    }
    clearTimeout(pause);
    const current = setTimeout(() => {
      // Suggestions are a convenience: the question works without them.
      suggest(typed).then(append, () => undefined);
    }, TYPING_PAUSE_MS);
    pause = current;

    function append(found: Choice<T>[]): void {
      const outdated = pause !== current;
      const unchanged = !found.length && picker.items.length === items.length;
      if (outdated || unchanged) return;
      const active = picker.activeItems.filter((item) => items.includes(item));
      picker.items = [...items, ...found.map(unfiltered)];
      if (active.length) picker.activeItems = active;
    }
  }

  return new Promise<Item<T> | undefined>((resolve) => {
    picker.onDidChangeValue(update);
    picker.onDidAccept(() => {
      // Enter can come before VS Code has drawn the item for the typed text, and then selects nothing.
      const chosen = picker.selectedItems[0] ?? (Array.isArray(listed) ? undefined : items[0]);
      if (chosen) resolve(chosen);
    });
    picker.onDidHide(() => resolve(undefined));
    update("");
    picker.show();
  }).then((item) => {
    clearTimeout(pause);
    pause = undefined;
    picker.dispose();
    return answered(item).value;
  });
}
