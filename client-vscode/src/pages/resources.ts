import { asList, asObject } from "../common/json";
import type { Json, ReadParams } from "../common/protocol";
import type { Services } from "../services";
import { inform, warn, withProgress } from "../ui/messages";
import { pick } from "../ui/pickers";
import { type Part, resourcePart, type ShownResult } from "./result";

const partsOf = (result: Json) => asList(result.contents).map((each) => resourcePart(asObject(each)));

/** The editor follows the resource's updates until it is closed. */
export async function openResource(services: Services, params: ReadParams): Promise<void> {
  const { backend, readOnlyFiles, resourceUpdates } = services;
  const result = await withProgress(`Reading ${params.uri}`, (cancellation) =>
    backend.request("saarthi/readResource", { ...params, origin: "user" }, { cancellation }),
  );
  const parts = partsOf(result);
  const part =
    parts.length > 1
      ? await pick(
          "Open which part?",
          parts.map((value) => ({ value, label: value.block.caption })),
        )
      : parts[0];
  if (!part) return inform(`${params.uri} is empty.`);
  const file = await readOnlyFiles.open(part.content());
  const namesakes = (all: Part[]) => all.filter((each) => each.block.caption === part.block.caption);
  resourceUpdates.follow(params, file.closed, ({ result, error }) => {
    const now = partsOf(result ?? {});
    const same = parts.length === 1 ? now[0] : namesakes(now)[namesakes(parts).indexOf(part)];
    if (same) file.replace(same.content().bytes);
    else warn(`The open copy of ${params.uri} is out of date. ${error ?? "The resource no longer has this part."}`);
  });
}

/** Opens a block of a result in an editor. A link is read from the server that gave it. */
export function openBlock(
  services: Services,
  server: string,
  result: ShownResult,
  index: number | null,
): Promise<unknown> {
  const uri = result.linkAt(index);
  return uri === undefined
    ? services.readOnlyFiles.open(result.contentAt(index))
    : openResource(services, { server, uri });
}
