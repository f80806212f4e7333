import { useMemo, useState } from "react";
import type { AddParams } from "../../src/common/protocol";
import { Form, Option, type PageProps, TextField } from "../controls";
import { AddButton, Code, Destinations, Remarks } from "../newEntry";
import { usePreview } from "../usePreview";

export function AddServer({ data: { destinations, preview }, actions, pending }: PageProps<"addServer">) {
  const [destination, setDestination] = useState(0);
  const [useVault, setUseVault] = useState(true);
  const [typed, setTyped] = useState({ text: "", name: "", env: "", headers: "" });
  const [values, setValues] = useState<Record<string, string>>({});
  const [submitted, setSubmitted] = useState<AddParams>();
  const bound = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (value: string) => setTyped((old) => ({ ...old, [key]: value })),
  });

  // A key that was typed for one server must not wait in the field of the next one that is pasted.
  const origin = preview?.servers[0]?.origin;
  const [valuesOrigin, setValuesOrigin] = useState(origin);
  if (origin && origin !== valuesOrigin) {
    setValuesOrigin(origin);
    // New params would ask for a preview, which clears the failure of an add that was quicker than this preview.
    if (Object.keys(values).length) setValues({});
  }

  const { scope = "global", folder } = destinations[destination] ?? {};
  const params = useMemo<AddParams>(() => {
    const { text, name, env, headers } = typed;
    const lines = { env: env.split("\n"), headers: headers.split("\n") };
    return { scope, folder, text, name: name.trim() || undefined, ...lines, values, useVault };
  }, [scope, folder, typed, values, useVault]);
  const previewNow = usePreview(actions, params);

  function add(): void {
    previewNow();
    setSubmitted(params);
    actions.add(params);
  }

  const only = preview?.servers.length === 1 ? preview.servers[0] : undefined;
  return (
    <Form onSubmit={add}>
      <h1>Add Server</h1>
      <TextField
        label="Server"
        kind="lines"
        autoFocus
        required
        help="Paste what its README gives: JSON, a command line, a URL, or a “claude mcp add” or “codex mcp add” line."
        placeholder="npx -y @modelcontextprotocol/server-filesystem ${projectDir}"
        {...bound("text")}
      />
      {preview?.blanks.map(({ label, description, secret, required }) => (
        <TextField
          key={label}
          label={label}
          help={description}
          kind={secret ? "password" : "text"}
          required={required}
          value={Object.hasOwn(values, label) ? values[label]! : ""}
          onChange={(value) => setValues((old) => ({ ...old, [label]: value }))}
        />
      ))}
      {/* A field that holds text stays, since that text is sent. */}
      {(only || typed.name || !preview?.servers.length) && (
        <TextField label="Name" placeholder={only?.name} {...bound("name")} />
      )}
      {(only?.remote === false || typed.env) && (
        <TextField label="Environment" kind="lines" help="Optional. As in a .env file: NAME=value." {...bound("env")} />
      )}
      {(only?.remote || typed.headers) && (
        <TextField
          label="Headers"
          kind="lines"
          help="Optional. One Name: value on each line. If the server needs a sign-in, that comes next."
          {...bound("headers")}
        />
      )}
      <Destinations all={destinations} chosen={destination} onChange={setDestination} />
      <Option
        checked={useVault}
        onChange={setUseVault}
        help="Tokens and passwords are stored encrypted, and the file only refers to them."
      >
        Keep secrets in the vault
      </Option>
      {preview && (
        <div aria-live="polite">
          <Code caption="What will be written" text={preview.text} />
          <Remarks of={preview} failed={submitted === params} />
        </div>
      )}
      <AddButton pending={pending} />
    </Form>
  );
}
