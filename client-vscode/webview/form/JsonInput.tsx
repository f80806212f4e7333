import { type TextareaHTMLAttributes, useState } from "react";
import { isObject } from "../../src/common/json";
import { messageOf, pretty } from "../../src/common/wording";

interface Props extends Omit<TextareaHTMLAttributes<HTMLTextAreaElement>, "value" | "onChange"> {
  initial: unknown;
  onChange: (value: unknown) => void;
  objectOnly?: boolean;
}

/** While its text does not parse, it keeps the form from being submitted. */
export function JsonInput({ initial, onChange, objectOnly, ...rest }: Props) {
  const [text, setText] = useState(initial === undefined ? "" : pretty(initial));
  const [fault, setFault] = useState("");

  function edit(input: HTMLTextAreaElement): void {
    let message = "";
    try {
      const value: unknown = input.value.trim() ? JSON.parse(input.value) : undefined;
      if (objectOnly && value !== undefined && !isObject(value))
        message = 'Write an object, such as { "name": "value" }.';
      else onChange(value);
    } catch (error) {
      message = messageOf(error);
    }
    input.setCustomValidity(message);
    setText(input.value);
    setFault(message);
  }

  return (
    <>
      <textarea className="code" spellCheck={false} value={text} onChange={(event) => edit(event.target)} {...rest} />
      {fault && <p className="fault">{fault}</p>}
    </>
  );
}
