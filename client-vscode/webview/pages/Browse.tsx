import "../styles/registry.css";
import { useEffect, useState } from "react";
import type { RegistryServer } from "../../src/common/protocol";
import { joined } from "../../src/common/wording";
import { Button, Form, Notice, type PageProps } from "../controls";

function Result({ server, onOpen }: { server: RegistryServer; onOpen: () => void }) {
  const { title, description, publisher, version, kinds, deprecated, addedAs } = server;
  return (
    <li>
      <button type="button" onClick={onOpen}>
        <strong>{title}</strong>
        {deprecated && <span className="mark">Deprecated</span>}
        {addedAs.length > 0 && <span className="mark">Added as {addedAs.join(", ")}</span>}
        <span className="about">{description}</span>
        <span className="help">{joined([publisher, version, kinds.join(", ")])}</span>
      </button>
    </li>
  );
}

export function Browse({ data: { found, copies, faults, fetching }, actions, pending }: PageProps<"browse">) {
  const [query, setQuery] = useState("");
  useEffect(() => actions.search(query), [actions, query]);
  const best = found?.query === query ? found.servers[0] : undefined;
  const hasCopy = copies.some((copy) => copy.count > 0);
  return (
    <Form onSubmit={() => best && actions.open(best.name)}>
      <h1>Browse Servers</h1>
      <div className="searching">
        <input
          type="text"
          aria-label="Search"
          placeholder="Search by name, publisher or what it does"
          autoFocus
          spellCheck={false}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <Button disabled={fetching} onClick={() => actions.refresh()}>
          Refresh
        </Button>
      </div>
      <p className="help">{copies.map((copy) => copy.summary).join("\n")}</p>
      <progress className={fetching || pending.includes("open") ? undefined : "idle"} />
      {faults.map((fault) => (
        <Notice key={fault} kind="warning">
          {fault}
        </Notice>
      ))}
      {found?.query.trim() === "" && hasCopy && <h2>Changed last</h2>}
      {found?.servers.length === 0 && hasCopy && (
        <p>
          {copies.every((copy) => copy.copiedAt) ? "No server matches. Try other words." : "No server matches so far."}
        </p>
      )}
      <ul className="results" aria-label="Servers">
        {found?.servers.map((server) => (
          <Result key={server.name} server={server} onOpen={() => actions.open(server.name)} />
        ))}
      </ul>
    </Form>
  );
}
