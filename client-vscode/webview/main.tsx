import type { ComponentType } from "react";
import type { PageKind } from "../src/common/pageContract";
import type { PageProps } from "./controls";
import { AddServer } from "./pages/AddServer";
import { Agents } from "./pages/Agents";
import { Approval } from "./pages/Approval";
import { Browse } from "./pages/Browse";
import { Defaults } from "./pages/Defaults";
import { Elicitation } from "./pages/Elicitation";
import { Prompt } from "./pages/Prompt";
import { RegistryServer } from "./pages/RegistryServer";
import { Review } from "./pages/Review";
import { Runner } from "./pages/Runner";
import { ServerTest } from "./pages/ServerTest";
import { SignIn } from "./pages/SignIn";
import { Traffic } from "./pages/Traffic";
import { Update } from "./pages/Update";
import { startPages } from "./shell";

const PAGES: { [K in PageKind]: ComponentType<PageProps<K>> } = {
  addServer: AddServer,
  agents: Agents,
  approval: Approval,
  browse: Browse,
  defaults: Defaults,
  elicitation: Elicitation,
  prompt: Prompt,
  registryServer: RegistryServer,
  review: Review,
  runner: Runner,
  signIn: SignIn,
  test: ServerTest,
  traffic: Traffic,
  update: Update,
};

startPages(PAGES);
