"""Gets the servers' instructions to the agent, though clients cut them, ignore them or cannot wait for them."""

from collections.abc import Iterable

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import agents
from saarthi_mcp.protocol.table import GatewayOptions

URI = "saarthi://instructions"
# Some versions of Claude Code keep only the first 2 KB.
_KEPT_BYTES = 2_000
_LONGEST_SERVER_LIST = 1_000
_LONGEST_WITH_A_HIT = 2_000


def waits_for_roots(host: Host) -> bool:
    """A client gives them only after the handshake, and a server started before would run in the wrong folder."""
    return bool(host.workspace.client and host.workspace.client.roots_are_due)


class Instructions:
    def __init__(self, host: Host, options: GatewayOptions) -> None:
        self._host, self._options = host, options

    def whole(self) -> str:
        if not self._searches():
            return agents.instructions(self._host, self._options.profile)
        sections = (f"## {name}\n{text}" for name, text in self._by_server(self._servers()).items())
        return _paragraphs(self._how_to_search(), *sections, self._unavailable())

    def for_handshake(self, how_to_read: str) -> str:
        """`how_to_read` has a `{}` for an address."""
        connections = (self._host.connections[name] for name in self._servers())
        complete = not waits_for_roots(self._host) and all(each.catalog or not each.is_offered for each in connections)
        whole = self.whole()
        if complete and len(whole.encode(errors="replace")) <= _KEPT_BYTES:
            return whole
        if self._searches():
            where = "Each server's instructions come with its tools."
            return _paragraphs(self._how_to_search(), where, self._unavailable())
        when = "If this text is cut off" if complete else "Not every server had started. Before you use their tools"
        pointer = f"{when}, {how_to_read.replace('{}', URI)} for the instructions of all servers."
        return _paragraphs(pointer, whole)

    def for_hits(self, servers: Iterable[str], how_to_read: str) -> dict[str, str]:
        """They come with every search, as one client may serve many conversations."""
        rest = f"… [For the rest, {how_to_read.replace('{}', URI)}.]"
        return {
            name: text if len(text) <= _LONGEST_WITH_A_HIT else text[:_LONGEST_WITH_A_HIT] + rest
            for name, text in self._by_server(servers).items()
        }

    def _by_server(self, servers: Iterable[str]) -> dict[str, str]:
        connections = self._host.connections
        offered = (name for name in servers if name in connections and connections[name].is_offered)
        return {name: text for name in offered if (text := agents.guidance(self._host, name))}

    def _unavailable(self) -> str:
        return agents.unavailable_note(self._host, self._options.profile)

    def _searches(self) -> bool:
        return self._options.search and self._host.resolution.settings.enabled

    def _servers(self) -> list[str]:
        return agents.allowed_servers(self._host, self._options.profile)

    def _how_to_search(self) -> str:
        servers = ", ".join(self._servers())[:_LONGEST_SERVER_LIST]
        return f"Find a tool with search_tools, then call it with use_mcp_tool. Servers: {servers}"


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
