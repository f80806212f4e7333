"""Saves a tool's default arguments, if its server can still run with them."""

from saarthi_mcp.config.entry import strings_in
from saarthi_mcp.config.values.variables import Reference
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.arguments import mismatches
from saarthi_mcp.host.catalog.offers import listed_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.rule_editing import update_tool
from saarthi_mcp.wire import Json


def save(host: Host, server: str, tool: str, arguments: Json) -> None:
    variables = host.definition(server).variables
    faults = [_unset(each) for _, text in strings_in((), arguments) for each in variables.unset(text)]
    if not faults and (found := listed_tools(host, server).get(tool)):
        # As a call would have them.
        faults = [fault for _, fault in mismatches(found["inputSchema"], variables.expand_all(arguments), partial=True)]
    if faults:
        message = "\n".join(["Nothing was saved.", *dict.fromkeys(faults)])
        raise SaarthiError("invalidArguments", host.masker.text(message))
    update_tool(host, server, tool, {"arguments": arguments or None}, None)


def _unset(reference: Reference) -> str:
    cause = f"{reference.text} has no value, so the server would not start."
    if reference.source == "secret":
        return f"{cause} Set the secret {reference.name} first."
    return f"{cause} Set that variable first or, to send this text as it is, write ${reference.text}."
