import { useState } from "react";
import type { SignInRequest } from "../../src/common/connectionPages";
import type { Identity } from "../../src/common/protocol";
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
  const [dropped, setDropped] = useState<string[]>([]);
  const [extra, setExtra] = useState("");
  const missed = check.scopes
    .filter((each) => each.askedByServer && dropped.includes(each.scope))
    .map((each) => each.scope);
  const own = way === "ownClient";

  function signIn(): void {
    const kept = check.scopes.map((each) => each.scope).filter((scope) => !dropped.includes(scope));
    const scopes = [...new Set([...kept, ...(extra.match(/\S+/g) ?? [])])];
    actions.signIn({ scopes, client: clientChange() });
  }

  function clientChange(): SignInRequest["client"] {
    if (own) return id.trim() ? { id: id.trim(), secret } : undefined;
    // The backend recommends an own client when the entry has one. Choosing another way removes it.
    return recommended === "ownClient" ? { id: "", secret: "" } : undefined;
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
      {own && server && (
        <div className="nested">
          <Copyable
            label="Redirect address to register"
            text={check.redirectUri ?? ""}
            copy={(text) => actions.copy(text)}
          />
          <TextField
            label="Client id"
            required={recommended !== "ownClient"}
            help="If the entry already has one, leave this empty to keep it."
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
        {!check.scopes.length && <p className="help">The server names none.</p>}
        {check.scopes.map(({ scope, source }) => (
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
      {server && <TextField label="More scopes" placeholder="Separated by spaces" value={extra} onChange={setExtra} />}
      <Group label="Saarthi will">
        <ul>
          {check.automatic.map((step) => (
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

function Copyable({ label, text, copy }: { label: string; text: string; copy: (text: string) => void }) {
  return (
    <figure>
      <figcaption>
        {label}
        <IconButton icon="copy" label="Copy" onClick={() => copy(text)} />
      </figcaption>
      <pre>{text}</pre>
    </figure>
  );
}
