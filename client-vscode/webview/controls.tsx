// Small pieces that all pages share.
import { type ButtonHTMLAttributes, type ReactNode, useId } from "react";
import type { PageActions, PageData, PageKind } from "../src/common/pageContract";

export interface PageProps<K extends PageKind> {
  data: PageData<K>;
  actions: PageActions<K>;
  /** The names of the actions that are under way. */
  pending: string[];
}

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>;

export function Icon({ name }: { name: string }) {
  return <span className={`codicon codicon-${name}`} aria-hidden />;
}

export function Button({ primary, ...rest }: ButtonProps & { primary?: boolean }) {
  return <button type="button" className={primary ? "primary" : "secondary"} {...rest} />;
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: string; label: string }) {
  return (
    <button type="button" className="icon" title={label} aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

export function Notice({ kind, children }: { kind: "error" | "warning" | "info"; children: ReactNode }) {
  const isError = kind === "error";
  return (
    <div className={`notice ${kind}`} role={isError ? "alert" : "note"} ref={isError ? scrollIntoView : undefined}>
      <Icon name={kind} />
      <div>{children}</div>
    </div>
  );
}

const DIFF_CLASSES: Record<string, string> = { "+": "added", "-": "removed" };

/** Colours the lines of a unified diff. */
export function Diff({ text }: { text: string }) {
  return (
    <pre tabIndex={0}>
      {text.split("\n").map((line, index) => (
        <div key={index} className={DIFF_CLASSES[line.charAt(0)]}>
          {line || " "}
        </div>
      ))}
    </pre>
  );
}

interface TextFieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  help?: string;
  placeholder?: string;
  required?: boolean;
  autoFocus?: boolean;
  kind?: "text" | "password" | "lines";
}

export function TextField({ label, help, kind = "text", onChange, ...rest }: TextFieldProps) {
  const id = useId();
  const control = {
    ...rest,
    id,
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {help && <p className="help">{help}</p>}
      {kind === "lines" ? <textarea className="code" {...control} /> : <input type={kind} {...control} />}
    </div>
  );
}

interface OptionProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  /** With a group it is a radio button, and otherwise a checkbox. */
  group?: string;
  disabled?: boolean;
  help?: string;
  children: ReactNode;
}

export function Option({ group, help, children, onChange, ...rest }: OptionProps) {
  return (
    <label className="option">
      <input
        type={group ? "radio" : "checkbox"}
        name={group}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      <span>
        {children}
        {help && <span className="help">{help}</span>}
      </span>
    </label>
  );
}

export function Group({ label, inline, children }: { label: string; inline?: boolean; children: ReactNode }) {
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className={inline ? "inline" : undefined}>{children}</div>
    </fieldset>
  );
}

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
    </form>
  );
}
