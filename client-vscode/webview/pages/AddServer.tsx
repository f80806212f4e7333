import { useState } from "react";
import { Button, Form, Group, Option, type PageProps, TextField } from "../controls";

const KINDS = { command: "Command", url: "URL", json: "Pasted JSON" };
type Kind = keyof typeof KINDS;

function lines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

export function AddServer({ data: { destinations }, actions, busy }: PageProps<"addServer">) {
  const [destination, setDestination] = useState(0);
  const [kind, setKind] = useState<Kind>("command");
  const [useVault, setUseVault] = useState(true);
  const [typed, setTyped] = useState({ name: "", commandLine: "", env: "", url: "", headers: "", text: "" });
  const bound = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (value: string) => setTyped((old) => ({ ...old, [key]: value })),
  });

  function add(): void {
    const { scope = "global", folder } = destinations[destination] ?? {};
    const entry = {
      command: { commandLine: typed.commandLine, env: lines(typed.env) },
      url: { url: typed.url, headers: lines(typed.headers) },
      json: { text: typed.text },
    }[kind];
    actions.add({ scope, folder, name: typed.name.trim() || undefined, useVault, ...entry });
  }

  return (
    <Form onSubmit={add}>
      <h1>Add Server</h1>
      <Group label="Add it to" inline>
        {destinations.map(({ label }, index) => (
          <Option
            key={index}
            group="destination"
            checked={index === destination}
            onChange={() => setDestination(index)}
          >
            {label}
          </Option>
        ))}
      </Group>
      <Group label="From" inline>
        {Object.entries(KINDS).map(([each, label]) => (
          <Option key={each} group="kind" checked={each === kind} onChange={() => setKind(each as Kind)}>
            {label}
          </Option>
        ))}
      </Group>
      <TextField
        label="Name"
        autoFocus
        required={kind !== "json"}
        placeholder={kind === "json" ? "Only if the JSON has none" : "files"}
        {...bound("name")}
      />
      {kind === "command" && (
        <>
          <TextField
            label="Command line"
            required
            help="The command with its arguments. It is not run through a shell."
            placeholder="npx -y @modelcontextprotocol/server-filesystem ${projectDir}"
            {...bound("commandLine")}
          />
          <TextField label="Environment" kind="lines" help="One NAME=value on each line." {...bound("env")} />
        </>
      )}
      {kind === "url" && (
        <>
          <TextField
            label="Address"
            required
            help="If the server needs a sign-in, that comes next."
            placeholder="https://example.com/mcp"
            {...bound("url")}
          />
          <TextField label="Headers" kind="lines" help="One Name: value on each line." {...bound("headers")} />
        </>
      )}
      {kind === "json" && (
        <TextField
          label="JSON text"
          kind="lines"
          required
          help="One entry or several, with or without a wrapper such as mcpServers."
          {...bound("text")}
        />
      )}
      <Option
        checked={useVault}
        onChange={setUseVault}
        help="Tokens and passwords are stored encrypted, and the file only refers to them."
      >
        Keep secrets in the vault
      </Option>
      <div className="buttons">
        <Button primary type="submit" disabled={busy}>
          Add and Test
        </Button>
      </div>
    </Form>
  );
}
