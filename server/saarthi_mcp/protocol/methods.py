"""The whole table: the requests that Saarthi answers, and the messages that it sends."""

from typing import Any, NamedTuple

from typing_extensions import TypedDict

from saarthi_mcp.host.asking.views import ElicitRequest, ElicitResult
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.protocol import access, agents, apps, config, editors, limits, locks, names, questions, servers, tools
from saarthi_mcp.protocol.initialization import InitializationOptions
from saarthi_mcp.protocol.table import METHODS, Done

__all__ = [
    "METHODS",
    "OUTGOING",
    "InitializationOptions",
    "access",
    "agents",
    "apps",
    "config",
    "editors",
    "limits",
    "locks",
    "names",
    "questions",
    "servers",
    "tools",
]


class ChangedServers(TypedDict):
    servers: list[str]


class LogText(TypedDict):
    server: str
    text: str


class LoginLink(TypedDict):
    server: str
    url: str


class Outgoing(NamedTuple):
    params: Any
    # None for a notification.
    result: Any
    description: str


OUTGOING = {
    "saarthi/didChange": Outgoing(
        ChangedServers, None, "Servers, their tools, rules or the settings changed. Bursts are coalesced."
    ),
    "saarthi/approve": Outgoing(
        ApprovalRequest,
        ApprovalAnswer,
        "Asks the user about an agent's call. `$/cancelRequest` withdraws the question. An error means that there is "
        "no answer, and leaves a question with an `id` in the inbox.",
    ),
    "saarthi/elicit": Outgoing(ElicitRequest, ElicitResult, "Passes on a server's MCP elicitation: a form or a link."),
    "saarthi/didChangeQuestions": Outgoing(Done, None, "What `listQuestions` gives has changed."),
    "saarthi/didChangeGateway": Outgoing(
        Done, None, "The HTTP gateway's tools or prompts changed while no client was connected to hear of it."
    ),
    "saarthi/didLog": Outgoing(LogText, None, "New lines of a log that is being followed."),
    "saarthi/didStartLogin": Outgoing(
        LoginLink, None, "The link of a sign-in, which `window/showDocument` then opens."
    ),
}
