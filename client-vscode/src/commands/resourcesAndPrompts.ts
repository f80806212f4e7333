import { asList, asText } from "../common/json";
import { completions, openPrompt } from "../pages/prompt";
import { openResource } from "../pages/resources";
import type { Json } from "../common/protocol";
import { joined } from "../common/wording";
import type { Services } from "../services";
import { catalogLabels } from "../sidebar/catalogRows";
import { pick, pickAsYouType } from "../ui/pickers";
import { type Commands, subjectOf } from "./subjects";

function pickFromCatalog(title: string, items: Json[]): Promise<Json> {
  const choices = items.map((value) => {
    const { label, description: detail } = catalogLabels(value);
    // A title takes the place of the name, which is what READMEs and agents use.
    return {
      value,
      label,
      description: joined([asText(value.server), value.name !== label && asText(value.name)]),
      detail,
    };
  });
  return pick(title, choices, "No running server offers any.");
}

/** Asks for each variable in turn, with the server's completions. */
async function fillIn(services: Services, resource: Json): Promise<Record<string, string>> {
  const uri = asText(resource.uriTemplate);
  const values: Record<string, string> = {};
  for (const name of asList(resource.variables).map(asText)) {
    const value = await pickAsYouType(
      `Value of ${name}`,
      uri,
      (typed) => [{ value: typed, label: typed || "Leave empty" }],
      async (typed) => {
        const ref = { type: "ref/resource", uri };
        const suggested = await completions(services, asText(resource.server), ref, name, { ...values, [name]: typed });
        return suggested.map((each) => ({ value: each, label: each }));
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
    await openResource(services, { server, uri: template, variables: await fillIn(services, resource) });
  },

  async getPrompt(services, target) {
    async function pickPrompt() {
      return pickFromCatalog("View Prompt", (await services.backend.request("saarthi/listPrompts", {})).prompts);
    }
    await openPrompt(services, subjectOf(target).prompt ?? (await pickPrompt()));
  },
};
