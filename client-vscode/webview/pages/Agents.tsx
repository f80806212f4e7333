import { useState } from "react";
import type { ConnectOptions, PageData } from "../../src/common/pageContract";
import type { AgentChange } from "../../src/common/protocol";
import { joined } from "../../src/common/wording";
import { Button, Diff, Group, Notice, Option, type PageProps } from "../controls";

const NOBODY = {
  Connect: "No agent was found on this machine. To connect one anyway, choose it under Not found in the Agents view.",
  Disconnect: "No agent is connected.",
};

// The head of a unified diff, which would be coloured as a change.
const FILE_NAMES = /^--- .*\n\+\+\+ .*\n/;

function isPossible(change: AgentChange): boolean {
  const adds = change.imports.some((source) => source.entries.some((entry) => !entry.skipped));
  return !change.error && (change.files.length > 0 || adds);
}

interface OptionsProps {
  choices: NonNullable<PageData<"agents">["choices"]>;
  options: ConnectOptions;
  change: (options: ConnectOptions) => void;
}

function Options({ choices: { project, profiles, hasProfile }, options, change }: OptionsProps) {
  const radio = <K extends "scope" | "profile">(key: K, value: ConnectOptions[K], label: string) => (
    <Option key={label} group={key} checked={options[key] === value} onChange={() => change({ [key]: value })}>
      {label}
    </Option>
  );
  return (
    <>
      {project && (
        <Group label="For" inline>
          {radio("scope", "global", "All projects")}
          {radio("scope", "project", project)}
        </Group>
      )}
      {(hasProfile || profiles.length > 0) && (
        <Group label="Profile" inline>
          {hasProfile && radio("profile", undefined, "As it is")}
          {radio("profile", hasProfile ? "" : undefined, "The active one, if any")}
          {profiles.map((name) => radio("profile", name, name))}
        </Group>
      )}
      <Option
        checked={Boolean(options.move)}
        onChange={(move) => change({ move })}
        help="Imports them, and switches them off there, so that no tool appears twice. Disconnect brings them back."
      >
        Move the agent's own servers to Saarthi
      </Option>
      <Option
        checked={Boolean(options.search)}
        onChange={(search) => change({ search })}
        help="A few small tools in place of the full list, which saves context."
      >
        Give it a tool search
      </Option>
      <Option
        checked={options.askIn === "agent"}
        onChange={(wanted) => change({ askIn: wanted ? "agent" : "saarthi" })}
        help="Its own prompt and its own allows decide in place of Saarthi's. Denies and changed tools stay with Saarthi."
      >
        Leave asking to the agent
      </Option>
    </>
  );
}

function Details({ change: { error, notes, imports, files } }: { change: AgentChange }) {
  const imported = imports.flatMap(({ file, entries, error }) => [
    ...(error ? [`${file}: ${error}`] : []),
    ...entries.map(({ name, scope, skipped, config, notes }) =>
      skipped
        ? `${name} is not imported. ${skipped}`
        : joined([`${name} goes to Saarthi's ${scope} file: ${JSON.stringify(config)}`, ...notes], " "),
    ),
  ]);
  return (
    <>
      {error && <p className="fault">{error}</p>}
      <ul>
        {[...notes, ...imported].map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ul>
      {files.map(({ file, diff }) => (
        <div key={file}>
          <p className="help">{file}</p>
          <Diff text={diff.replace(FILE_NAMES, "")} />
        </div>
      ))}
    </>
  );
}

export function Agents({ data, actions, pending }: PageProps<"agents">) {
  const { title, verb, choices, changes, problems, notice } = data;
  const [options, setOptions] = useState(data.options);
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const chosen = changes.filter((change) => isPossible(change) && !leftOut.includes(change.agent));
  // A preview can fail, and then the one on the page is not what the options say.
  const previewed = JSON.stringify(options) === JSON.stringify(data.options);

  function changeOptions(changed: ConnectOptions): void {
    setOptions({ ...options, ...changed });
    actions.preview({ ...options, ...changed });
  }

  function choose(agent: string, wanted: boolean): void {
    setLeftOut(wanted ? leftOut.filter((each) => each !== agent) : [...leftOut, agent]);
  }

  return (
    <>
      <h1>{title}</h1>
      <p className="help">Nothing is written until you choose {verb}.</p>
      {problems.map((problem) => (
        <Notice key={problem} kind="warning">
          {problem}
        </Notice>
      ))}
      {choices && <Options choices={choices} options={options} change={changeOptions} />}
      {notice && <Notice kind="error">{notice}</Notice>}
      {!changes.length && <Notice kind="info">{NOBODY[verb]}</Notice>}
      {changes.map((change) => (
        <section key={change.id} aria-label={change.name}>
          <h2>
            {changes.length > 1 && isPossible(change) ? (
              <Option checked={chosen.includes(change)} onChange={(wanted) => choose(change.agent, wanted)}>
                {change.name}
              </Option>
            ) : (
              change.name
            )}
          </h2>
          <Details change={change} />
        </section>
      ))}
      <div className="buttons pinned">
        <Button
          primary
          disabled={pending.length > 0 || !previewed || !chosen.length}
          onClick={() => actions.write(chosen.map((change) => change.id))}
        >
          {verb}
        </Button>
        {changes.length > 1 && <span>{[...new Set(chosen.map((change) => change.name))].join(", ")}</span>}
      </div>
    </>
  );
}
