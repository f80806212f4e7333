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

function unfiltered<T>(choice: Choice<T>): Item<T> {
  return { ...toItem(choice), alwaysShow: true };
}

interface Typing<T> {
  /** Draws the rows that need no answer, at each key. */
  onTyped(picker: vscode.QuickPick<Item<T>>, typed: string): void;
  /** Asked at a pause in the typing. */
  find(typed: string): Promise<Choice<T>[]>;
  onFound(picker: vscode.QuickPick<Item<T>>, found: Item<T>[]): void;
  /** For an Enter that comes before VS Code has drawn a row for the typed text. */
  fallback?(): Item<T> | undefined;
}

function pickWhileTyping<T>(title: string, placeholder: string, typing: Typing<T>): Promise<T> {
  const picker = vscode.window.createQuickPick<Item<T>>();
  Object.assign(picker, { ...PICKER_OPTIONS, title: inert(title), placeholder: oneLine(placeholder) });
  let pause: NodeJS.Timeout | undefined;

  function update(typed: string): void {
    typing.onTyped(picker, typed);
    clearTimeout(pause);
    const current = setTimeout(() => {
      typing.find(typed).then(
        (found) => pause === current && typing.onFound(picker, found.map(unfiltered)),
        // The question works without them.
        () => undefined,
      );
    }, TYPING_PAUSE_MS);
    pause = current;
  }

  return new Promise<Item<T> | undefined>((resolve) => {
    picker.onDidChangeValue(update);
    picker.onDidAccept(() => {
      const chosen = picker.selectedItems[0] ?? typing.fallback?.();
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

/** Adds suggestions below the choices for the typed text. They go last, because VS Code reports a choice by its index. */
export function pickAsYouType<T>(
  title: string,
  placeholder: string,
  listed: (typed: string) => Choice<T>[],
  suggest: (typed: string) => Promise<Choice<T>[]>,
): Promise<T> {
  let items: Item<T>[] = [];
  return pickWhileTyping(title, placeholder, {
    onTyped: (picker, typed) => (picker.items = items = listed(typed).map(unfiltered)),
    find: suggest,
    onFound(picker, found) {
      if (!found.length) return;
      const active = picker.activeItems.filter((item) => items.includes(item));
      picker.items = [...items, ...found];
      if (active.length) picker.activeItems = active;
    },
    fallback: () => items[0],
  });
}

/** VS Code filters the choices at once. At a pause in the typing, the results of `search` take their place, in order. */
export function pickBySearch<T>(
  title: string,
  placeholder: string,
  choices: Choice<T>[],
  search: (typed: string) => Promise<Choice<T>[]>,
): Promise<T> {
  const listed = choices.map(toItem);
  // VS Code reports a choice by its index, so each row keeps its place. Without text, it matches nothing.
  const hidden = listed.map(({ value }) => ({ value, label: "" }));
  let results: Item<T>[] = [];
  return pickWhileTyping(title, placeholder, {
    onTyped(picker, typed) {
      const hadResults = results.length > 0;
      if (!typed.trim()) results = [];
      if (hadResults || !typed) Object.assign(picker, { sortByLabel: true, items: [...listed, ...results] });
    },
    find: async (typed) => (typed.trim() ? search(typed) : []),
    onFound(picker, found) {
      if (!found.length && !results.length) return;
      results = found;
      Object.assign(picker, { sortByLabel: !found.length, items: found.length ? [...hidden, ...found] : listed });
    },
  });
}
