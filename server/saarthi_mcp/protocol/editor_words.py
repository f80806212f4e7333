"""Messages name the CLI's command for the next step, which suits terminals and agents. The extension gets its own.

A command goes at the end of its message, after a colon, or else in brackets. Nothing else is changed, so that what a
server said stays as it was.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host


class Counterpart(NamedTuple):
    title: str
    command: str
    # It takes what follows the CLI's words: the name of a server or a secret.
    takes_subject: bool = False


COUNTERPARTS = {
    "approve": Counterpart("Answer a Question", "saarthi.answerQuestion"),
    "connect": Counterpart("Connect Agents", "saarthi.connectAgents"),
    "list": Counterpart("Focus on Servers View", "saarthi.servers.focus"),
    "lock": Counterpart("Lock Project's Tools", "saarthi.lockTools"),
    "login": Counterpart("Sign In", "saarthi.signIn", takes_subject=True),
    "logout": Counterpart("Manage Saved Sign-ins", "saarthi.manageSignIns"),
    "meaning on": Counterpart("Turn On Search by Meaning", "saarthi.turnOnSearchByMeaning"),
    "secret list": Counterpart("Manage Secrets", "saarthi.manageSecrets"),
    "secret set": Counterpart("Set Secret", "saarthi.setSecret", takes_subject=True),
    "test": Counterpart("Test Server", "saarthi.testServer", takes_subject=True),
    "tools": Counterpart("Show Server's Tools", "saarthi.showTools", takes_subject=True),
    "trust": Counterpart("Trust Server", "saarthi.trustServer", takes_subject=True),
    "search": Counterpart("Browse Servers", "saarthi.browseServers"),
    "update": Counterpart("Update Server", "saarthi.updateServer", takes_subject=True),
}
_COMMAND = rf"saarthi-mcp (?P<words>{'|'.join(COUNTERPARTS)})"
_AT_END = re.compile(rf"(?P<with> with)?: {_COMMAND}(?: (?P<subject>.+))?\Z")
_IN_BRACKETS = re.compile(rf"\({_COMMAND}(?:, then [a-z ]+)?\)")

# The methods whose results hold Saarthi's advice, and where. Others pass on what servers and users wrote.
_ADVISING = {
    "listServers",
    "meaningStatus",
    "testServer",
    "previewServer",
    "previewRegistryServer",
    "previewUpdate",
    "importServers",
    "listAgents",
    "connectAgents",
    "disconnectAgents",
}
_ADVICE_KEYS = {"message", "headline", "notes", "problem", "error", "skipped", "warnings", "leftOut", "fault"}


def worded_for(host: Host, message: str) -> str:
    def at_end(found: re.Match[str]) -> str:
        return f'{found["with"] or ":"} "{COUNTERPARTS[found["words"]].title}".'

    if not host.workspace.has_extension or "saarthi-mcp " not in message:
        return message
    return _IN_BRACKETS.sub(lambda found: f'("{COUNTERPARTS[found["words"]].title}")', _AT_END.sub(at_end, message))


def result_worded_for(host: Host, method: str, result: Any) -> Any:
    def visit(value: Any, key: str) -> Any:
        if isinstance(value, dict) and key not in ("config", "arguments"):
            return {name: visit(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [visit(each, key) for each in value]
        return worded_for(host, value) if isinstance(value, str) and key in _ADVICE_KEYS else value

    return visit(result, "") if host.workspace.has_extension and method in _ADVISING else result


@contextmanager
def errors_worded_for(host: Host) -> Iterator[None]:
    """Also adds the `action` that a button should run."""
    try:
        yield
    except SaarthiError as error:
        found = _AT_END.search(error.message) or _IN_BRACKETS.search(error.message)
        if not (found and host.workspace.has_extension) or error.kind == "serverError":
            raise
        title, command, takes_subject = COUNTERPARTS[found["words"]]
        subject = found.groupdict().get("subject") if takes_subject else None
        # A new one, as a connection keeps its failure and shows it to agents too.
        worded = SaarthiError(error.kind, worded_for(host, error.message))
        arguments = [host.masker.text(subject)] if subject else []
        worded.details["action"] = {"title": title, "command": command, "arguments": arguments}
        raise worded from error
