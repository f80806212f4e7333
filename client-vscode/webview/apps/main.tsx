// The script of the runner for a tool that has a page.
import type { PageProps } from "../controls";
import { Runner } from "../pages/Runner";
import { startPages } from "../shell";
import "./apps.css";
import { ToolsPage } from "./ToolsPage";

function AppRunner(props: PageProps<"runner">) {
  return <Runner {...props} toolsPage={<ToolsPage tool={props.data.tool} runs={props.data.runs} />} />;
}

startPages({ runner: AppRunner });
