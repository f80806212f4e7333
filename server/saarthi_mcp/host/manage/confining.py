"""Changes to a server's sandbox, and to the rules on a tool's arguments, one step at a time."""

import json
from contextlib import suppress
from typing import Any, Literal

from saarthi_mcp.config.agents.loose import dig
from saarthi_mcp.host.catalog.offers import listed_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import editing
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.host.state.carried_trust import other_worktrees
from saarthi_mcp.host.state.definitions import folder_key
from saarthi_mcp.jsonc.edits import with_value
from saarthi_mcp.wire import Json

SandboxList = Literal["read", "write", "env"]


@reads_afresh
@writes
def end_sandbox(host: Host, server: str) -> None:
    """Both the entry's own, and one that the user chose when they trusted it."""
    definition = host.definition(server)
    if "sandbox" in definition.entry.fields:
        editing.update_server(host, server, {"sandbox": None})
    if definition.confined and (folder := definition.location.folder):
        with host.permissions.grants.change() as grants:
            for key in other_worktrees(grants, folder) if definition.carried else [folder_key(folder)]:
                if trusted := grants.folders.get(key):
                    trusted.sandboxed = [each for each in trusted.sandboxed if each != server]


def change_sandbox(host: Host, server: str, add: dict[SandboxList, str], network: bool | list[str] | None) -> None:
    def change(entry: Json) -> Json:
        sandbox = dict(entry["sandbox"]) if isinstance(entry.get("sandbox"), dict) else {}
        for key, item in add.items():
            others = sandbox[key] if isinstance(sandbox.get(key), list) else []
            sandbox[key] = others if item in others else [*others, item]
        if network is not None:
            sandbox = with_value(sandbox, ("network",), None if network is True else network)
        return {"sandbox": sandbox or True}

    editing.update_server_with(host, server, change)


def limit_argument(host: Host, server: str, tool: str, argument: str, rule: Json | None) -> None:
    """The choices of a rule may be as a person typed them. They get the argument's type."""
    listed = listed_tools(host, server).get(tool, {})
    declared = listed.get("inputSchema", {}).get("properties", {}).get(argument)
    if rule and isinstance(rule.get("enum"), list) and isinstance(declared, dict):
        rule = rule | {"enum": [_typed(each, declared.get("type")) for each in rule["enum"]]}

    def change(entry: Json) -> Json:
        tools = with_value(entry.get("tools"), (tool, "require", argument), rule)
        for path in ((tool, "require"), (tool,)):
            tools = with_value(tools, path, None) if dig(tools, *path) == {} else tools
        return {"tools": tools or None}

    editing.update_server_with(host, server, change)


def _typed(value: Any, kind: object) -> Any:
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) and kind in ("integer", "number", "boolean") else value
    return value
