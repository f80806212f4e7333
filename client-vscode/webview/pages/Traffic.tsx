import { useState } from "react";
import type { PageActions } from "../../src/common/pageContract";
import { OUTCOMES, type ShownTraffic, type TrafficFilter, type TrafficPart } from "../../src/common/trafficPage";
import { counted, duration, joined } from "../../src/common/wording";
import { Button, Icon, IconButton, Notice, Option, type PageProps } from "../controls";
import "../styles/traffic.css";

interface RowProps {
  row: ShownTraffic;
  actions: PageActions<"traffic">;
}

export function Traffic({ data: { rows, matching, total, servers, filter: applied }, actions }: PageProps<"traffic">) {
  // What is typed must not wait for its way through the extension.
  const [words, setWords] = useState(applied.words);
  const change = (changes: Partial<TrafficFilter>) => actions.filter({ ...applied, words, ...changes });
  return (
    <div className="traffic">
      <h1>Traffic</h1>
      <div className="filters">
        <input
          type="text"
          aria-label="Filter"
          placeholder="Filter by method, tool or content"
          spellCheck={false}
          value={words}
          onChange={({ target }) => {
            setWords(target.value);
            change({ words: target.value });
          }}
        />
        <select aria-label="Server" value={applied.server} onChange={({ target }) => change({ server: target.value })}>
          <option value="">All servers</option>
          {servers.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <Option checked={applied.onlyFailures} onChange={(onlyFailures) => change({ onlyFailures })}>
          Only failures
        </Option>
        <Button disabled={!matching} onClick={() => actions.copyShown()}>
          Copy Shown
        </Button>
        <Button disabled={!total} onClick={() => actions.clear()}>
          Clear
        </Button>
      </div>
      <p className="help" role="status">
        {total
          ? joined([
              matching === total ? counted(total, "row") : `${matching} of ${counted(total, "row")}`,
              rows.length < matching ? `the newest ${rows.length} are listed` : "newest first",
              "secrets are masked",
            ])
          : "No messages yet. Run a tool, or restart a server to see its handshake."}
      </p>
      <ul>
        {rows.map((row) => (
          <Row key={row.number} row={row} actions={actions} />
        ))}
      </ul>
    </div>
  );
}

function Row({ row, actions }: RowProps) {
  const { words, icon } = OUTCOMES[row.outcome];
  const isSent = row.direction === "sent";
  const isOpen = row.message !== undefined;
  return (
    <li>
      <button type="button" className="summary" aria-expanded={isOpen} onClick={() => actions.toggle(row.number)}>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <span className="quiet time">{new Date(row.time).toLocaleTimeString("en-GB")}</span>{" "}
        <span>
          <span className="quiet">{isSent ? "to" : "from"}</span> {row.server}
        </span>{" "}
        <span className="method" title={joined([row.method, row.subject], " ")}>
          <b>{row.method}</b> {row.subject}
        </span>{" "}
        <span>
          <Icon name={icon} /> {words}
        </span>{" "}
        <span className="quiet seconds">{row.seconds !== undefined && duration(row.seconds)}</span>
      </button>
      {isOpen && (
        <div className="messages">
          <Message row={row} actions={actions} part="message" caption={isSent ? "Sent" : "Received"} />
          <Message row={row} actions={actions} part="answer" caption="Answer" />
          {row.fault && <Notice kind="warning">{row.fault}</Notice>}
        </div>
      )}
    </li>
  );
}

function Message({ row, actions, part, caption }: RowProps & { part: TrafficPart; caption: string }) {
  if (row[part] === undefined) return null;
  return (
    <figure>
      <figcaption>
        {caption}
        <IconButton icon="copy" label={`Copy the ${part}`} onClick={() => actions.copy({ row: row.number, part })} />
      </figcaption>
      <pre tabIndex={0}>{row[part]}</pre>
    </figure>
  );
}
