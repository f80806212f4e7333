"""Keeps and forgets the user's answers to approval prompts."""

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import writes
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.policy.grants import Remember
from saarthi_mcp.wire import Json


@writes
def remember(host: Host, definition: Definition, tool: Json, scope: Remember) -> None:
    host.permissions.remember(definition, tool, scope)


@writes
def accept_tool(host: Host, definition: Definition, tool: Json) -> None:
    """From now on, an allow holds for the tool as it looks today."""
    host.permissions.accept(definition, [tool])


@writes
def revoke(host: Host, answer_id: str) -> None:
    host.permissions.revoke(answer_id)
