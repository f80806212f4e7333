import { useEffect, useMemo, useState } from "react";
import { toJson } from "../../src/common/exactJson";
import { asList, asObject, asText } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { Fields } from "../form/Fields";
import type { Field } from "../form/plan";
import { focusFirstField, useForm } from "../form/useForm";
import type { Path } from "../form/values";
import { RunButtons, RunResult } from "../Run";
import { Form, type PageProps } from "../controls";

const TYPING_PAUSE_MS = 150;

function planArguments(prompt: Json): Field {
  const members = asList(prompt.arguments)
    .map(asObject)
    .map(({ name, description, required }) => ({
      name: asText(name),
      required: required === true,
      field: { kind: "text", explanation: asText(description) } as const,
    }));
  return { kind: "object", members };
}

export function Prompt({ data: { prompt, suggested, run }, actions }: PageProps<"prompt">) {
  const plan = useMemo(() => planArguments(prompt), [prompt]);
  const { values, attempt, fields } = useForm(plan, () => ({}));
  const [focused, setFocused] = useState<string>();
  const typed = toJson(values);

  useEffect(() => {
    if (focused === undefined) return;
    const ask = () => actions.suggest({ name: focused, values: JSON.parse(typed) as Json });
    const pause = setTimeout(ask, TYPING_PAUSE_MS);
    return () => clearTimeout(pause);
  }, [actions, focused, typed]);

  function take(button: HTMLElement, name: string | number, value: string): void {
    // The button goes, and would take the focus with it.
    focusFirstField(button.closest(".slot"));
    fields.onChange({ ...asObject(fields.draft), [name]: value });
  }

  const suggestions = ([name]: Path) =>
    suggested &&
    suggested.name === name && (
      <div className="inline suggestions">
        {suggested.values.map((value, index) => (
          <button
            key={index}
            type="button"
            className="link"
            onClick={({ currentTarget }) => take(currentTarget, name, value)}
          >
            {value}
          </button>
        ))}
      </div>
    );

  return (
    <>
      <h1>{asText(prompt.name)}</h1>
      <p className="help">{asText(prompt.server)}</p>
      <p className="description">{asText(prompt.description).trim()}</p>
      <Form onSubmit={() => attempt((given) => actions.run(given))}>
        <div ref={focusFirstField}>
          <Fields
            {...fields}
            label="Arguments"
            below={suggestions}
            onFocus={([name]) => name !== undefined && setFocused(String(name))}
          />
        </div>
        <div className="buttons">
          <RunButtons label="Get Prompt" run={run} actions={actions} />
        </div>
      </Form>
      <RunResult run={run} actions={actions} />
    </>
  );
}
