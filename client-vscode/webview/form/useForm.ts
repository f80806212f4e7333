import { useState } from "react";
import { flushSync } from "react-dom";
import type { Json } from "../../src/common/protocol";
import type { Field } from "./plan";
import { type Fault, readForm } from "./values";

/** A form's draft, and its faults from the first time that one has stood in the way. */
export function useForm(field: Field, initial: () => unknown, check?: (values: Json) => Fault[]) {
  const [draft, setDraft] = useState(initial);
  const [tried, setTried] = useState(false);
  const { values, faults: unread } = readForm(field, draft);
  const faults = [...unread, ...(check?.(values) ?? [])];

  /** Goes on with the values, or else shows the faults. */
  function attempt(goOn: (values: Json) => void, matters: (fault: Fault) => unknown = () => true): void {
    const stopped = faults.some(matters);
    flushSync(() => setTried(stopped));
    if (stopped) document.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
    else goOn(values);
  }

  return { values, attempt, fields: { field, draft, onChange: setDraft, faults: tried ? faults : [] } };
}

export function focusFirstField(fields: Element | null): void {
  fields?.querySelector<HTMLElement>("input, select, textarea, .list > button")?.focus({ preventScroll: true });
}
