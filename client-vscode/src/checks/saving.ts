import type { Backend } from "../backend/backend";
import type { SaveCheckParams } from "../common/protocol";
import { openFile } from "../ui/files";

/** Opens the check at what it expects, which is the part to trim. */
export async function saveCheck(backend: Backend, call: SaveCheckParams): Promise<void> {
  const { uri, range } = await backend.request("saarthi/saveCheck", call);
  await openFile(uri, range.start);
}
