import { type ReactNode, useState } from "react";
import type { SignInRequest } from "../../src/common/connectionPages";
import type { Extra, Identity } from "../../src/common/protocol";
import { Button, Form, Group, IconButton, Notice, Option, type PageProps, TextField } from "../controls";

type Props = PageProps<"signIn">;

const WAY_NAMES: Record<Identity["way"], string> = {
  clientMetadata: "Published client metadata",
  registration: "Automatic registration",
  ownClient: "Your own client",
};

export function SignIn(props: Props) {
  const { subject, server, check, waiting } = props.data;
  return (
    <>
      <h1>
        {server ? "Sign in to" : "Sign-in of"} {subject}
      </h1>
      <p>{check.summary}</p>
      {waiting && <Waiting {...props} />}
      {/* Hidden rather than removed, so that a retry starts from the same choices. */}
      <div hidden={waiting}>{check.identities.length > 0 && <Choices {...props} />}</div>
    </>
  );
}

function Choices({ data: { server, check }, actions }: Props) {
  const recommended = check.identities.find((each) => each.recommended)?.way;
  const [way, setWay] = useState(recommended);
  const [id, setId] = useState("");
  const [secret, setSecret] = useState("");
  const [entryHasClient, setEntryHasClient] = useState(recommended === "ownClient");
  const [dropped, setDropped] = useState<string[]>([]);
  const [more, setMore] = useState("");
  const [without, setWithout] = useState<Extra["name"][]>([]);
  const { extras = [], clientSearch } = check;
  // An extra's own checkbox decides on its scopes.
  const listed = check.scopes.filter(({ scope }) => !extras.some((extra) => extra.scopes.includes(scope)));
  const missed = listed.filter((each) => each.askedByServer && dropped.includes(each.scope)).map((each) => each.scope);
  const steps = [
    ...check.identities.flatMap((each) => (each.way === way && each.step ? [each.step] : [])),
    ...check.automatic.filter((step) => !check.identities.some((each) => each.step === step)),
  ];
  const own = way === "ownClient";

  function signIn(): void {
    const kept = check.scopes.map((each) => each.scope).filter((scope) => !dropped.includes(scope));
    const scopes = [...new Set([...kept, ...(more.match(/\S+/g) ?? [])])];
    actions.signIn({ scopes, without, client: clientChange() });
    if (!own) setEntryHasClient(false);
  }

  function clientChange(): SignInRequest["client"] {
    if (own) return id.trim() ? { id: id.trim(), secret } : undefined;
    // Always, as an earlier try on this page may have given the entry a client.
    return { id: "", secret: "" };
  }

  return (
    <Form onSubmit={() => server && signIn()}>
      <Group label="How Saarthi identifies itself">
        {check.identities.map((each) => (
          <Option
            key={each.way}
            group="way"
            checked={each.way === way}
            disabled={!each.available}
            help={each.detail}
            onChange={() => setWay(each.way)}
          >
            {WAY_NAMES[each.way]}
            {each.recommended && " (recommended)"}
          </Option>
        ))}
      </Group>
      {own && clientSearch && (
        <div className="nested">
          <Copyable
            label="To get a client id, search the web for"
            text={clientSearch.query}
            copy={(text) => actions.copy(text)}
          >
            <IconButton icon="link-external" label="Search in Browser" onClick={() => actions.search()} />
          </Copyable>
        </div>
      )}
      {own && server && (
        <div className="nested">
          <Copyable
            label="Redirect address to register"
            text={check.redirectUri ?? ""}
            copy={(text) => actions.copy(text)}
          />
          <TextField
            label="Client id"
            required={!entryHasClient || secret !== ""}
            help={entryHasClient ? "Leave both fields empty to keep the entry's client." : undefined}
            value={id}
            onChange={setId}
          />
          <TextField
            label="Client secret"
            kind="password"
            help="Optional. It is kept in the vault."
            value={secret}
            onChange={setSecret}
          />
        </div>
      )}
      <Group label="Scopes">
        {!listed.length && <p className="help">The server names none.</p>}
        {listed.map(({ scope, source }) => (
          <Option
            key={scope}
            checked={!dropped.includes(scope)}
            onChange={(kept) => setDropped(kept ? dropped.filter((each) => each !== scope) : [...dropped, scope])}
          >
            {scope} <span className="kind">from {source}</span>
          </Option>
        ))}
      </Group>
      {missed.length > 0 && (
        <Notice kind="warning">The server asked for {missed.join(", ")}. Without that, some tools may fail.</Notice>
      )}
      {server && <TextField label="More scopes" placeholder="Separated by spaces" value={more} onChange={setMore} />}
      {server && (
        <Group label="Optional">
          {extras.map(({ name, label, detail }) => (
            <Option
              key={name}
              checked={!without.includes(name)}
              help={detail}
              onChange={(kept) => setWithout(kept ? without.filter((each) => each !== name) : [...without, name])}
            >
              {label}
            </Option>
          ))}
        </Group>
      )}
      <Group label="Saarthi will">
        <ul>
          {steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ul>
      </Group>
      <div className="buttons">
        {server ? (
          <Button primary autoFocus type="submit">
            Sign In with Browser
          </Button>
        ) : (
          <p className="help">To sign in, add this address as a server.</p>
        )}
      </div>
    </Form>
  );
}

function Waiting({ data: { link }, actions }: Props) {
  const [address, setAddress] = useState("");
  return (
    <Form onSubmit={() => actions.finish(address.trim())}>
      <progress />
      <p role="status">Waiting for you to finish in the browser.</p>
      {link && (
        <Copyable label="If no browser opened, open this link" text={link} copy={(text) => actions.copy(text)} />
      )}
      <TextField
        label="Address that the browser ended on"
        required
        help="Needed only if that page did not load, as happens over SSH and in containers."
        value={address}
        onChange={setAddress}
      />
      <div className="buttons">
        <Button primary type="submit">
          Finish Sign-in
        </Button>
        <Button onClick={() => actions.cancel()}>Cancel</Button>
      </div>
    </Form>
  );
}

interface CopyableProps {
  label: string;
  text: string;
  copy: (text: string) => void;
  /** More buttons. */
  children?: ReactNode;
}

function Copyable({ label, text, copy, children }: CopyableProps) {
  return (
    <figure>
      <figcaption>
        {label}
        <span>
          {children}
          <IconButton icon="copy" label="Copy" onClick={() => copy(text)} />
        </span>
      </figcaption>
      <pre>{text}</pre>
    </figure>
  );
}
