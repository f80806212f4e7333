import "../styles/registry.css";
import { useMemo, useState } from "react";
import type { AddRegistryParams, RegistryPage } from "../../src/common/protocol";
import type { Values } from "../../src/common/registryPages";
import { Form, Group, Notice, Option, type PageProps, TextField } from "../controls";
import { AddButton, Code, Destinations, Remarks, ValueFields } from "../newEntry";
import { usePreview } from "../usePreview";

function About({ server, onLink }: { server: RegistryPage; onLink: (address: string) => void }) {
  const link = (address: string) => (
    <button type="button" className="link" onClick={() => onLink(address)}>
      {address}
    </button>
  );
  return (
    <>
      <h1>{server.title}</h1>
      <p>{server.description}</p>
      <dl className="facts">
        <dt>Publisher</dt>
        <dd>{server.publisher}</dd>
        <dt>Version</dt>
        <dd>{server.version}</dd>
        <dt>Repository</dt>
        <dd>{server.repository ? link(server.repository) : "None is named"}</dd>
        {server.website && (
          <>
            <dt>Website</dt>
            <dd>{link(server.website)}</dd>
          </>
        )}
        <dt>Listed as</dt>
        <dd>
          {server.name} in {server.registry}
        </dd>
      </dl>
      {server.cautions.map((caution) => (
        <Notice key={caution} kind="warning">
          {caution}
        </Notice>
      ))}
      {server.addedAs.length > 0 && <Notice kind="info">You have added it as {server.addedAs.join(", ")}.</Notice>}
    </>
  );
}

export function RegistryServer({
  data: { server, destinations, preview },
  actions,
  pending,
}: PageProps<"registryServer">) {
  const [wayId, setWayId] = useState(server.way ?? "");
  const [name, setName] = useState(server.suggestedName);
  const [destination, setDestination] = useState(0);
  const [wantsSandbox, setWantsSandbox] = useState(false);
  const [values, setValues] = useState<Values>({});
  const [submitted, setSubmitted] = useState<AddRegistryParams>();

  const way = server.ways.find((each) => each.id === wayId);
  const sandbox = wantsSandbox && !way?.noSandbox;
  const { scope = "global", folder } = destinations[destination] ?? {};
  const params = useMemo<AddRegistryParams>(() => {
    const entry = { server: name.trim(), scope, folder, values, sandbox };
    return { name: server.name, revision: server.revision, way: wayId, ...entry };
  }, [server.name, server.revision, wayId, name, scope, folder, values, sandbox]);
  const previewNow = usePreview(actions, params);

  function chooseWay(id: string): void {
    setWayId(id);
    // A key that was typed for a local program must not wait in the field for a remote host.
    setValues({});
  }

  function add(): void {
    previewNow();
    setSubmitted(params);
    actions.add(params);
  }

  return (
    <Form onSubmit={add}>
      <About server={server} onLink={(address) => actions.openLink(address)} />
      {server.ways.length > 0 && (
        <Group label="Run it as">
          {server.ways.map(({ id, subject, fault }) => (
            <Option
              key={id}
              group="way"
              checked={id === wayId}
              disabled={Boolean(fault)}
              help={fault}
              onChange={() => chooseWay(id)}
            >
              {id}: {subject}
            </Option>
          ))}
        </Group>
      )}
      {way && (
        <>
          {way.missing && <Notice kind="warning">{way.missing}</Notice>}
          <ValueFields key={way.id} fields={way.fields} values={values} onChange={setValues} />
          <TextField label="Name" required value={name} onChange={setName} />
          <Destinations all={destinations} chosen={destination} onChange={setDestination} />
          <Option
            checked={sandbox}
            disabled={Boolean(way.noSandbox)}
            onChange={setWantsSandbox}
            help={
              way.noSandbox ??
              "It then reads only the project and the paths that you name, and changes no file. Without one, it can reach all your files and variables."
            }
          >
            Run it in a sandbox
          </Option>
          {preview && (
            <div className="whole" aria-live="polite">
              <Code
                caption={way.id.startsWith("remote") ? "What it connects to" : "What will run"}
                text={preview.runs}
              />
              <Remarks of={preview} failed={submitted === params} />
              <Code caption="What will be written" text={preview.text} />
            </div>
          )}
          <AddButton pending={pending} />
        </>
      )}
    </Form>
  );
}
