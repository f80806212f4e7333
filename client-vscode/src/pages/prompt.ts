import { asList, asObject, asText } from "../common/json";
import type { Json } from "../common/protocol";
import type { Services } from "../services";
import { Page } from "./page";
import { runActions } from "./running";

/** The server's completions for `values[name]`. The other values are their context. */
export async function completions(
  { backend }: Services,
  server: string,
  ref: Json,
  name: string,
  { [name]: typed = "", ...others }: Json,
): Promise<string[]> {
  const params = { server, ref, argument: { name, value: typed }, context: { arguments: others } };
  const { completion } = await backend.request("saarthi/complete", params);
  return asList(asObject(completion).values)
    .map(asText)
    .filter((each) => each !== typed);
}

/** A page, as an input box would join pasted lines. */
export async function openPrompt(services: Services, prompt: Json): Promise<void> {
  const server = asText(prompt.server);
  const name = asText(prompt.name);
  const actions = runActions(services, {
    server,
    name,
    send: (values, { cancellation }) => {
      const params = { server, prompt: name, arguments: values as Record<string, string> };
      return services.backend.request("saarthi/getPrompt", { ...params, origin: "user" }, { cancellation });
    },
    show: (run) => page.update({ run }),
  });
  let latestAsked: unknown;

  async function suggest(typing: { name: string; values: Json }): Promise<void> {
    latestAsked = typing;
    // Suggestions are a convenience: the form works without them.
    const values = await completions(services, server, { type: "ref/prompt", name }, typing.name, typing.values).catch(
      () => [],
    );
    if (latestAsked === typing) page.update({ suggested: { name: typing.name, values } });
  }

  const page: Page<"prompt"> = new Page(services.context, {
    kind: "prompt",
    title: `Prompt ${name}`,
    data: { prompt },
    actions: { ...actions, suggest },
  });
  void page.closed.then(actions.cancel);
  if (!asList(prompt.arguments).length) await actions.run({});
}
