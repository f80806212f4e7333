// Turns search by meaning on and off, and installs its packages where they are missing.
import { configuredPython, hasSemanticExtra, installSemanticExtra, keepSemanticExtra } from "../install/interpreter";
import type { Services } from "../services";
import { confirm, inform, warn, withProgress } from "../ui/messages";
import type { Commands } from "./subjects";

async function installPackages({ backend, context }: Services): Promise<void> {
  const python = configuredPython();
  if (python) {
    throw new Error(
      `Saarthi installs nothing into the Python of the setting "saarthi.python". ` +
        `Install saarthi-mcp[semantic] there with pip or uv, and try again. It is: ${python}`,
    );
  }
  const restart = "This window's servers restart once.";
  if (await hasSemanticExtra(context)) {
    await confirm("Use search by meaning here?", `Another window has installed it. ${restart}`, "Restart", "Not Now");
  } else {
    const downloads = "This downloads Python packages that take about 200 MB, and a model from Hugging Face.";
    await confirm(
      "Install search by meaning?",
      `${downloads} The model runs on this machine. ${restart}`,
      "Install",
      "Not Now",
    );
  }
  await installSemanticExtra(context, backend.log);
  await backend.start();
}

export const meaningCommands: Commands = {
  async turnOnSearchByMeaning(services) {
    const { backend } = services;
    if (!(await backend.request("saarthi/meaningStatus", {})).installed) await installPackages(services);
    await keepSemanticExtra(services.context, true);
    await backend.request("saarthi/updateSettings", { set: { searchByMeaning: true } });
    const { state, message } = await withProgress("Loading the search model", (cancellation) =>
      backend.request("saarthi/meaningStatus", { wait: true }, { cancellation }),
    );
    (state === "failed" ? warn : inform)(message);
  },

  async turnOffSearchByMeaning({ backend, context }, target) {
    await backend.request("saarthi/updateSettings", { set: { searchByMeaning: null } });
    await keepSemanticExtra(context, false);
    if (!target) inform("Search by meaning is now off.");
  },
};
