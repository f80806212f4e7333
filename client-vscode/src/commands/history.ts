import { toJson } from "../common/exactJson";
import { currentTool, openRunner } from "../pages/runner";
import { callSummary, pastCalls } from "../sidebar/historyRows";
import { confirm } from "../ui/messages";
import { pick } from "../ui/pickers";
import { type Commands, subjectOf } from "./subjects";

export const historyCommands: Commands = {
  refreshHistory: ({ sidebar }) => sidebar.history.refresh(),

  /** Fills in the form and leaves Run to the user, as the history holds masked and shortened values. */
  async rerun(services, target) {
    const { backend, agents } = services;
    async function pickCall() {
      const calls = (await pastCalls(backend, agents)).filter((call) => !call.own);
      const choices = calls.map((value) => ({
        value,
        label: value.tool,
        description: callSummary(value),
        detail: toJson(value.arguments),
      }));
      return pick("Run again", choices, "No server's tool has been called yet.");
    }
    const call = subjectOf(target).call ?? (await pickCall());
    const tool = await currentTool(services, call.server, call.tool);
    if (!tool) throw new Error(`"${call.server}" does not offer "${call.tool}" now. Check that the server is ready.`);
    openRunner(services, tool, call);
  },

  async clearHistory({ backend, sidebar }) {
    await confirm(
      "Clear the call history?",
      "This forgets the calls of the editor, the command line and the gateway.",
      "Clear",
    );
    await backend.request("saarthi/clearHistory", {});
    sidebar.history.refresh();
  },
};
