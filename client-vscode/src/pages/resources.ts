import { asList, asObject } from "../common/json";
import type { ReadParams } from "../common/protocol";
import type { Services } from "../services";
import { inform, withProgress } from "../ui/messages";
import { pick } from "../ui/pickers";
import { resourcePart, type ShownResult } from "./result";

export async function openResource({ backend, readOnlyFiles }: Services, params: ReadParams): Promise<void> {
  const result = await withProgress(`Reading ${params.uri}`, (cancellation) =>
    backend.request("saarthi/readResource", { ...params, origin: "user" }, { cancellation }),
  );
  const parts = asList(result.contents).map((each) => resourcePart(asObject(each)));
  const part =
    parts.length > 1
      ? await pick(
          "Open which part?",
          parts.map((value) => ({ value, label: value.block.caption })),
        )
      : parts[0];
  if (part) await readOnlyFiles.open(part.content());
  else inform(`${params.uri} is empty.`);
}

/** Opens a block of a result in an editor. A link is read from the server that gave it. */
export function openBlock(
  services: Services,
  server: string,
  result: ShownResult,
  index: number | null,
): Promise<void> {
  const uri = result.linkAt(index);
  return uri === undefined
    ? services.readOnlyFiles.open(result.contentAt(index))
    : openResource(services, { server, uri });
}
