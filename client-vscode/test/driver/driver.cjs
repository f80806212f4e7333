// Answers POST /<call>, whose body is a JSON list of arguments, on a socket that only the test's user can reach.
const { rmSync } = require("node:fs");
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const vscode = require("vscode");

const cancellations = new Set();

const calls = {
  command: async (...words) => void (await vscode.commands.executeCommand(...words)),
  commands: () => vscode.commands.getCommands(),
  clipboard: () => vscode.env.clipboard.readText(),
  configure: (key, value) => vscode.workspace.getConfiguration().update(key, value ?? undefined, true),
  document() {
    const document = vscode.window.activeTextEditor?.document;
    return document && { path: document.uri.path, language: document.languageId, length: document.getText().length };
  },
  problems: () =>
    vscode.languages
      .getDiagnostics()
      .flatMap(([, found]) => found.map((each) => `${each.source}: ${each.code?.value ?? each.code}`)),
  tools: () => vscode.lm.tools.map((tool) => tool.name),
  async invoke(name, input) {
    const source = new vscode.CancellationTokenSource();
    cancellations.add(source);
    const result = await vscode.lm.invokeTool(name, { input }, source.token);
    return result.content.map((part) => part.value).join("");
  },
  cancel: () => cancellations.forEach((source) => source.cancel()),
  joinChat,
};

/** "@driver TOOL" calls a tool within a chat request, which is where the chat draws a tool's page. */
function joinChat() {
  vscode.chat.createChatParticipant("driver.caller", async ({ prompt, toolInvocationToken }, _, __, cancellation) => {
    await vscode.lm.invokeTool(prompt.trim(), { input: {}, toolInvocationToken }, cancellation);
  });
  // The chat takes no request without a model, though it never asks this one.
  const model = { id: "none", name: "None", family: "none", version: "1", maxInputTokens: 1000, maxOutputTokens: 1000 };
  vscode.lm.registerLanguageModelChatProvider("driver", {
    provideLanguageModelChatInformation: () => [
      { ...model, capabilities: { toolCalling: true }, isUserSelectable: true },
    ],
    provideLanguageModelChatResponse: () => Promise.reject(new Error("The driver's model does not answer.")),
    provideTokenCount: async () => 1,
  });
}

exports.activate = () => {
  rmSync(process.env.DRIVER_SOCKET, { force: true });
  createServer(async (request, response) => {
    try {
      response.end(JSON.stringify({ result: await calls[request.url.slice(1)](...(await json(request))) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }));
    }
  }).listen(process.env.DRIVER_SOCKET);
};
