import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/form.css";
import { type ComponentType, useEffect, useLayoutEffect, useMemo, useState } from "react";
import { createRoot } from "react-dom/client";
import { fromJson, toJson } from "../src/common/exactJson";
import type { FromPage, PageKind, ToPage } from "../src/common/pageContract";
import { AddServer } from "./pages/AddServer";
import { Agents } from "./pages/Agents";
import { Approval } from "./pages/Approval";
import { Defaults } from "./pages/Defaults";
import { Elicitation } from "./pages/Elicitation";
import { Prompt } from "./pages/Prompt";
import { Review } from "./pages/Review";
import { Runner } from "./pages/Runner";
import { ServerTest } from "./pages/ServerTest";
import { SignIn } from "./pages/SignIn";
import { Notice, type PageProps } from "./controls";

declare function acquireVsCodeApi(): { postMessage(text: string): void };

const PAGES: { [K in PageKind]: ComponentType<PageProps<K>> } = {
  addServer: AddServer,
  agents: Agents,
  approval: Approval,
  defaults: Defaults,
  elicitation: Elicitation,
  prompt: Prompt,
  review: Review,
  runner: Runner,
  signIn: SignIn,
  test: ServerTest,
};

const editor = acquireVsCodeApi();

function post(message: FromPage): void {
  editor.postMessage(toJson(message));
}

function App() {
  const [shown, setShown] = useState<{ kind: PageKind; data: unknown }>();
  const [failure, setFailure] = useState("");
  const [pending, setPending] = useState<string[]>([]);

  useEffect(() => {
    window.addEventListener("message", ({ data }: MessageEvent<string>) => {
      const message = fromJson(data) as ToPage;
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
  const Page = PAGES[shown.kind] as ComponentType<{ data: unknown; actions: unknown; pending: string[] }>;
  return (
    <>
      <Page data={shown.data} actions={actions} pending={pending} />
      {failure && <Notice kind="error">{failure}</Notice>}
    </>
  );
}

createRoot(document.querySelector("main")!).render(<App />);
