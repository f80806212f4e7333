// The part of the runner that holds a tool's page, and says what is to be known about it.
import type { Tool as Definition } from "@modelcontextprotocol/client";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { toJson } from "../../src/common/exactJson";
import type { AppPage, Tool } from "../../src/common/protocol";
import { messageOf } from "../../src/common/wording";
import { Button, Icon, IconButton, Notice } from "../controls";
import { DrawnPage } from "./drawnPage";
import { request } from "./requests";

/** What became of one run's page. */
interface Showing {
  run: number;
  page?: AppPage;
  trouble?: string;
  ending?: string;
}

/** Each run reads the page anew. */
function useShowing(run: number) {
  const [showing, setShowing] = useState<Showing>();
  useEffect(() => {
    if (!run) return;
    const reading = new AbortController();
    request("readPage", null, reading.signal).then(
      (page) => setShowing({ run, page }),
      (error) => setShowing({ run, trouble: `The page cannot be shown. ${messageOf(error)}` }),
    );
    return () => reading.abort();
  }, [run]);
  const change = (changes: Partial<Showing>) => setShowing((now) => now && { ...now, ...changes });
  return [showing?.run === run ? showing : { run }, change] as const;
}

export function ToolsPage({ tool, runs }: { tool: Tool; runs: number }) {
  const [{ page, trouble, ending }, change] = useShowing(runs);
  const [agreedTo, setAgreedTo] = useState("");
  const container = useRef<HTMLDivElement>(null);
  const terms = toJson([page?.owner, page?.wishes, page?.warnings]);
  const mustAsk = !!page?.warnings.length && agreedTo !== terms;
  const drawn = mustAsk ? undefined : page;
  const close = (ending: string) => change({ page: undefined, trouble: undefined, ending });

  const draw = useEffectEvent((page: AppPage) => {
    const definition = JSON.parse(toJson(tool.definition)) as Definition;
    const onTrouble = (trouble: string) => change({ trouble });
    const frame = new DrawnPage(container.current!, page, definition, { onTrouble, onEnd: close });
    container.current!.parentElement?.scrollIntoView({ block: "nearest" });
    return () => void frame.close();
  });
  useEffect(() => drawn && draw(drawn), [drawn]);

  return (
    <section aria-label="Page" hidden={!runs}>
      <div className="bar">
        <h2>
          <Icon name="browser" /> Page<span className="kind">drawn by {tool.server}, in a sandbox</span>
        </h2>
        {drawn && <IconButton icon="close" label="Close the page" onClick={() => close("You closed the page.")} />}
      </div>
      {mustAsk && (
        <Notice kind="warning">
          {page.warnings.join(" ")}
          {page.wishes.map((wish) => (
            <p key={wish}>It wants to {wish}.</p>
          ))}
          <div className="buttons">
            <Button onClick={() => setAgreedTo(terms)}>Allow and Show the Page</Button>
          </div>
        </Notice>
      )}
      {!!drawn?.wishes.length && <p className="help">It may {drawn.wishes.join("; ")}.</p>}
      {page?.notes.map((note) => (
        <p key={note} className="help">
          {note}
        </p>
      ))}
      {!(page ?? trouble ?? ending) && <p className="help">Reading the page…</p>}
      <div ref={container} />
      {trouble && <Notice kind="warning">{trouble}</Notice>}
      {ending && <Notice kind="info">{ending} Run the tool again to show it.</Notice>}
    </section>
  );
}
