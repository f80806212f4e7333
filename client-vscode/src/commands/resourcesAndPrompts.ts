// Resources and prompts.
import { asList, asObject, asText } from "../shared/json";
import { Page } from "../pages/page";
import { openBlock, openResource } from "../pages/resources";
import { ShownResult } from "../pages/result";
import type { Json } from "../shared/protocol";
import type { Services } from "../services";
import { offerLabels } from "../sidebar/catalogRows";
import { withProgress } from "../ui/messages";
import { pick, pickAsYouType } from "../ui/pickers";
import { joined } from "../shared/wording";
import { type Commands, subjectOf } from "./subjects";

function pickOffer(title: string, offers: Json[]): Promise<Json> {
  const choices = offers.map((value) => ({
    value,
    label: offerLabels(value).label,
    description: asText(value.server),
    detail: offerLabels(value).description,
  }));
  return pick(title, choices, "No running server offers any.");
}

/** Asks for each value in turn, with the server's completions. */
async function fillIn(
  { backend }: Services,
  server: string,
  ref: Json,
  blanks: Json[],
): Promise<Record<string, string>> {
  const values: Record<string, string> = {};
  for (const blank of blanks) {
    const name = asText(blank.name);
    const whenEmpty = blank.required ? [] : [{ value: "", label: "Leave empty" }];
    const value = await pickAsYouType(
      `Value of ${name}`,
      asText(blank.description) || "Type a value",
      (typed) => (typed ? [{ value: typed, label: typed }] : whenEmpty),
      async (typed) => {
        const params = { server, ref, argument: { name, value: typed }, context: { arguments: values } };
        const offered = asList(asObject((await backend.request("saarthi/complete", params)).completion).values).map(
          asText,
        );
        return offered.filter((each) => each !== typed).map((each) => ({ value: each, label: each }));
      },
    );
    if (value) values[name] = value;
  }
  return values;
}

export const contentCommands: Commands = {
  async readResource(services, target) {
    async function pickResource() {
      const { resources, resourceTemplates } = await services.backend.request("saarthi/listResources", {});
      return pickOffer("Open Resource", [...resources, ...resourceTemplates]);
    }
    const resource = subjectOf(target).resource ?? (await pickResource());
    const [server, template] = [asText(resource.server), asText(resource.uriTemplate)];
    if (!template) return openResource(services, { server, uri: asText(resource.uri) });
    const blanks = asList(resource.variables).map((name) => ({ name, description: template }));
    const variables = await fillIn(services, server, { type: "ref/resource", uri: template }, blanks);
    await openResource(services, { server, uri: template, variables });
  },

  async getPrompt(services, target) {
    const { backend, context } = services;
    const offer =
      subjectOf(target).prompt ??
      (await pickOffer("View Prompt", (await backend.request("saarthi/listPrompts", {})).prompts));
    const [server, prompt] = [asText(offer.server), asText(offer.name)];
    const values = await fillIn(
      services,
      server,
      { type: "ref/prompt", name: prompt },
      asList(offer.arguments).map(asObject),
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
