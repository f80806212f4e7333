import { asList, asObject, asText } from "../common/json";
import { Page } from "../pages/page";
import { openBlock, openResource } from "../pages/resources";
import { ShownResult } from "../pages/result";
import type { Json } from "../common/protocol";
import type { Services } from "../services";
import { catalogLabels } from "../sidebar/catalogRows";
import { withProgress } from "../ui/messages";
import { pick, pickAsYouType } from "../ui/pickers";
import { joined } from "../common/wording";
import { type Commands, subjectOf } from "./subjects";

function pickFromCatalog(title: string, items: Json[]): Promise<Json> {
  const choices = items.map((value) => ({
    value,
    label: catalogLabels(value).label,
    description: asText(value.server),
    detail: catalogLabels(value).description,
  }));
  return pick(title, choices, "No running server offers any.");
}

/** Asks for each value in turn, with the server's completions. */
async function fillIn(
  { backend }: Services,
  server: string,
  ref: Json,
  parameters: Json[],
): Promise<Record<string, string>> {
  const values: Record<string, string> = {};
  for (const parameter of parameters) {
    const name = asText(parameter.name);
    const whenEmpty = parameter.required ? [] : [{ value: "", label: "Leave empty" }];
    const value = await pickAsYouType(
      `Value of ${name}`,
      asText(parameter.description) || "Type a value",
      (typed) => (typed ? [{ value: typed, label: typed }] : whenEmpty),
      async (typed) => {
        const params = { server, ref, argument: { name, value: typed }, context: { arguments: values } };
        const { completion } = await backend.request("saarthi/complete", params);
        const suggested = asList(asObject(completion).values).map(asText);
        return suggested.filter((each) => each !== typed).map((each) => ({ value: each, label: each }));
      },
    );
    if (value) values[name] = value;
  }
  return values;
}

export const resourceAndPromptCommands: Commands = {
  async readResource(services, target) {
    async function pickResource() {
      const { resources, resourceTemplates } = await services.backend.request("saarthi/listResources", {});
      return pickFromCatalog("Open Resource", [...resources, ...resourceTemplates]);
    }
    const resource = subjectOf(target).resource ?? (await pickResource());
    const server = asText(resource.server);
    const template = asText(resource.uriTemplate);
    if (!template) return openResource(services, { server, uri: asText(resource.uri) });
    const parameters = asList(resource.variables).map((name) => ({ name, description: template }));
    const variables = await fillIn(services, server, { type: "ref/resource", uri: template }, parameters);
    await openResource(services, { server, uri: template, variables });
  },

  async getPrompt(services, target) {
    const { backend, context } = services;
    const chosen =
      subjectOf(target).prompt ??
      (await pickFromCatalog("View Prompt", (await backend.request("saarthi/listPrompts", {})).prompts));
    const server = asText(chosen.server);
    const prompt = asText(chosen.name);
    const values = await fillIn(
      services,
      server,
      { type: "ref/prompt", name: prompt },
      asList(chosen.arguments).map(asObject),
    );
    const answer = await withProgress(`Getting ${prompt}`, (cancellation) =>
      backend.request("saarthi/getPrompt", { server, prompt, arguments: values }, { cancellation }),
    );
    const result = new ShownResult(prompt, answer);
    new Page(context, {
      kind: "prompt",
      title: `Prompt ${prompt}`,
      data: { title: prompt, description: joined([server, asText(answer.description)]), preview: result.preview },
      actions: {
        openBlock: (index) => openBlock(services, server, result, index),
        saveBlock: (index) => result.save(index),
      },
    });
  },
};
