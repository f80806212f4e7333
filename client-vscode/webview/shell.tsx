import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/form.css";
import { type ComponentType, useEffect, useLayoutEffect, useMemo, useState } from "react";
import { createRoot } from "react-dom/client";
import type { PageKind } from "../src/common/pageContract";
import { Notice, type PageProps } from "./controls";
import { listen, post } from "./extension";

type Pages = { [K in PageKind]?: ComponentType<PageProps<K>> };

function Shell({ pages }: { pages: Pages }) {
  const [shown, setShown] = useState<{ kind: PageKind; data: unknown }>();
  const [failure, setFailure] = useState("");
  const [pending, setPending] = useState<string[]>([]);

  useEffect(() => {
    listen((message) => {
      if (message.type === "show") setShown(message);
      if (message.type === "failure") setFailure(message.message);
      if (message.type === "settled")
        setPending((names) => names.filter((_, at) => at !== names.indexOf(message.name)));
    });
    post({ type: "loaded" });
  }, []);

  // Focusing a question's harmless button would scroll past the start of a long text, which has to be read first.
  useLayoutEffect(() => void window.scrollTo(0, 0), [shown?.kind]);

  // Calling any method of `actions` sends its name and argument to the extension.
  const actions = useMemo(() => {
    const forward = (name: string) => (argument: unknown) => {
      setFailure("");
      setPending((names) => [...names, name]);
      post({ type: "action", name, argument });
    };
    return new Proxy({}, { get: (_, name) => forward(String(name)) });
  }, []);

  if (!shown) return null;
  const Page = pages[shown.kind] as ComponentType<{ data: unknown; actions: unknown; pending: string[] }>;
  return (
    <>
      <Page data={shown.data} actions={actions} pending={pending} />
      {failure && <Notice kind="error">{failure}</Notice>}
    </>
  );
}

export function startPages(pages: Pages): void {
  createRoot(document.querySelector("main")!).render(<Shell pages={pages} />);
}
