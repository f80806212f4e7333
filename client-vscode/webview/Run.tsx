// The buttons and the outcome of a page that sends a request.
import type { ResultActions, RunActions, RunState } from "../src/common/pageContract";
import { duration, joined } from "../src/common/wording";
import { Blocks, ResultButtons } from "./Blocks";
import { Button, Icon, Notice } from "./controls";

interface Props {
  run?: RunState;
  actions: RunActions;
}

export function RunButtons({ label, run, actions }: Props & { label: string }) {
  const running = run?.phase === "running";
  return (
    <>
      <Button primary type="submit" aria-disabled={running} title="Ctrl+Enter or ⌘Enter">
        <Icon name="play" /> {label}
      </Button>
      {running && <Button onClick={() => actions.cancel()}>Cancel</Button>}
    </>
  );
}

interface Extras {
  /** A result brings itself into view. */
  scrolls?: boolean;
  onSaveCheck?: () => void;
}

export function RunResult({ run, actions, scrolls = true, onSaveCheck }: Props & Extras) {
  if (!run) return null;
  return (
    <section
      aria-label="Result"
      aria-live="polite"
      onLoad={({ currentTarget }) => scrolls && currentTarget.scrollIntoView({ block: "nearest" })}
    >
      <Outcome run={run} actions={actions} scrolls={scrolls} onSaveCheck={onSaveCheck} />
    </section>
  );
}

function Outcome({ run, actions, scrolls, onSaveCheck }: { run: RunState; actions: ResultActions } & Extras) {
  const count = (run.phase === "running" && run.count) || 0;
  switch (run.phase) {
    case "running":
      return (
        <>
          <progress max={100} value={run.percentage} />
          <p className="help" role="status">
            {joined([run.message || "Running…", count >= 1 && `${count.toLocaleString("en")} so far`])}
          </p>
        </>
      );
    case "cancelled":
      return <Notice kind="info">Cancelled. The server may already have done part of the work.</Notice>;
    case "failed":
      return <Notice kind="error">{run.message}</Notice>;
    case "done":
      return (
        <>
          <div className="bar" ref={scrolls ? scrollToResult : undefined}>
            <h2>
              <Icon name={run.isError ? "error" : "pass-filled"} />{" "}
              {run.isError ? "The tool reported an error" : "Result"}
              <span className="kind">{duration(run.seconds)}</span>
            </h2>
            <div className="tools">
              {onSaveCheck && (
                <button type="button" className="icon" onClick={() => onSaveCheck()}>
                  <Icon name="beaker" /> Save as Check
                </button>
              )}
              <ResultButtons index={null} actions={actions} />
            </div>
          </div>
          {run.warning && <Notice kind="warning">{run.warning}</Notice>}
          <Blocks preview={run.preview} actions={actions} />
        </>
      );
  }
}

function scrollToResult(heading: HTMLElement | null): void {
  heading?.parentElement?.scrollIntoView({ block: "nearest" });
}
