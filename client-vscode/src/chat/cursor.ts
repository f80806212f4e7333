import type { Endpoint } from "../common/protocol";
import { reportFailure } from "../ui/messages";
import { type Chat, mcpApi } from "./editorApi";

const NAME = "saarthi";

/** Undefined in an editor that lacks Cursor's API. */
export function cursorChat(startGateway: () => Promise<Endpoint>): Chat | undefined {
  const mcp = mcpApi.cursor?.mcp;
  if (!mcp) return undefined;
  let offered = false;
  let registered = false;
  let turn = Promise.resolve();

  const update = async () => {
    if (registered) await mcp.unregisterServer(NAME);
    registered = false;
    if (!offered) return;
    const { url, token } = await startGateway();
    // Cursor is reported to drop these headers, so the address carries the token too.
    const server = { url: `${url}?token=${token}`, headers: { Authorization: `Bearer ${token}` } };
    await mcp.registerServer({ name: NAME, server });
    registered = true;
  };

  function setOffered(wanted: boolean): void {
    offered = wanted;
    turn = turn.then(update).catch(reportFailure);
  }

  return { api: "cursor", setOffered, dispose: () => setOffered(false) };
}
